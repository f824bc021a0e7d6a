//! Where a value stands: its name, its parents and its neighbours.
//!
//! Attributes, documents and scripts all ask here, so each of these rules is written once. A place is
//! built up key by key, and each key's [`Role`] is weighed against its parent's:
//!
//! ```text
//! path                    role         what is hidden there
//! credentials             Collection   any scalar that could be a secret
//! credentials.github      Collection   the same, since `github` says nothing of its own
//! credentials.github.url  Suspect      only what does not read as words or as a URL
//! ```

use super::looks;
use super::names::{Name, Role};
use super::words::{
    CALLABLE_URLS, FILE_CONTENT, FILE_NAMES, IDENTIFIER_HOSTS, PAIR_NAMES, PAIR_VALUES,
    PUBLIC_WEB_KEY_FIELDS, SECRET_OBJECT_FIELDS,
};
use crate::document;
use crate::model::{Path, Step};

const SHORTEST_SUSPECT: usize = 6;
pub const SHORTEST_PHRASE: usize = 12;

/// Who chose the names on the way to a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum NamedBy {
    /// A provider, which would have marked a secret.
    Provider,
    /// The user, as in a script or a map of environment variables.
    User,
    /// Whoever made the URL that the value is a part of.
    Url,
}

/// What the names on the way to a value say of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    role: Role,
    named_by: NamedBy,
}

/// Which random-looking runs are hidden in a place. Each level also hides what those before it do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Suspicion {
    None,
    /// Those of both cases. The ids that clouds make are nearly all of one.
    MixedCase,
    /// Long ones of one case, and hexadecimal.
    Long,
    /// Short ones, and UUIDs.
    Any,
}

impl Place {
    /// The top level of a resource.
    pub const RESOURCE: Place = Place::new(Role::Plain, NamedBy::Provider);
    /// A script, a document, or the variables and outputs of a module.
    pub const TEXT: Place = Place::new(Role::Plain, NamedBy::User);
    /// An import id, an instance key or a map's key.
    pub const IDENTIFIER: Place = Place::new(Role::Identifier, NamedBy::Provider);

    const fn new(role: Role, named_by: NamedBy) -> Place {
        Place { role, named_by }
    }

    pub fn of_row(address: &str, path: &Path) -> Place {
        let root = match address.strip_prefix("output.") {
            Some(name) => Place::RESOURCE.child(name),
            None if path.0.is_empty() => Place::IDENTIFIER,
            None => Place::RESOURCE,
        };
        path.0.iter().filter_map(Step::key).fold(root, Place::child)
    }

    /// The place of the parts of a URL that stands here.
    pub fn url(self, url: &str, host: &str) -> Place {
        let is_object_store = url.starts_with("s3://") || url.starts_with("gs://");
        let role = if is_object_store
            || IDENTIFIER_HOSTS.ends(host)
            || host.starts_with("oidc.")
            || host.starts_with("cognito-idp.")
        {
            Role::Identifier
        } else if self.role == Role::Suspect || CALLABLE_URLS.iter().any(|word| url.contains(word))
        {
            Role::Suspect
        } else {
            Role::Plain
        };
        Place::new(role, NamedBy::Url)
    }

    /// The place of the member `name` of a map that stands here.
    pub fn child(self, name: &str) -> Place {
        let verdict = Name::of(name);

        // A provider's names are in lower case. A bare `value` may have a name beside it that is out of sight.
        let is_users = self.role == Role::FreeForm || verdict.has_capital;
        let named_by = match self.named_by {
            NamedBy::Provider if is_users && !verdict.is_bare_value => NamedBy::User,
            named_by => named_by,
        };
        Place::new(self.role_of_child(name, verdict), named_by)
    }

    /// Weighs what `name` says by itself against what this place says of all that is in it.
    fn role_of_child(self, name: &str, verdict: Name) -> Role {
        let own = verdict.role;
        let is_bare_value = verdict.is_bare_value;
        let says_nothing = matches!(own, Role::Plain | Role::FreeForm | Role::Logins);
        let is_variable = !verdict.has_small_letter;

        match (self.role, own) {
            (Role::Content, _) => Role::Content,
            (Role::Reference, _) if own.is_secret() => Role::Suspect,
            (Role::Collection | Role::Store | Role::Secret, Role::Vague) => Role::Suspect,
            (Role::Collection | Role::Store, _) if says_nothing || own == Role::Suspect => {
                Role::Collection
            }
            (Role::Collection | Role::Store, Role::About) => Role::Suspect,
            (Role::Secret, _)
                if is_bare_value || name == "data" || (says_nothing && is_variable) =>
            {
                Role::Collection
            }
            (Role::Secret, _) if says_nothing => Role::Suspect,
            (Role::Suspect | Role::Identifier, _) if is_bare_value => self.role,
            (_, Role::Vague) if self.named_by == NamedBy::Url => Role::Suspect,
            (Role::Suspect | Role::Identifier, _)
                if self.named_by == NamedBy::Url && name == "path" =>
            {
                self.role
            }
            _ => own,
        }
    }

    /// The place of a map that stands here, given each key and its text if it has one.
    pub fn map<'m>(self, members: impl Iterator<Item = (&'m str, Option<&'m str>)>) -> MapPlace {
        let mut map = MapPlace {
            own: self,
            pair_value: None,
            is_secret_object: false,
            is_secret_file: false,
            is_login: false,
            is_web_key: false,
        };
        let mut pair_names = Vec::new();
        let mut has_value = false;

        for (key, text) in members {
            match (key, text) {
                ("kind", Some("Secret")) => map.is_secret_object = true,
                ("kty", Some(_)) => map.is_web_key = true,
                ("user" | "username", Some(_)) => map.is_login = self.is_secret(),
                ("remoteRef" | "objectName", _) => map.own.role = Role::Reference,
                (_, Some(path)) if FILE_NAMES.contains(&key) => {
                    let name = path.rsplit('/').next().unwrap_or(path);
                    map.is_secret_file |= Role::of(name).is_secret();

                    // A key-value store or a JSON patch has the value's name at the end of a path.
                    if Place::TEXT.child(name).may_give_away() {
                        pair_names.push(name);
                    }
                }
                (_, Some(name)) if is_pair_name(key) => pair_names.push(name),
                _ => has_value |= PAIR_VALUES.contains(&key),
            }
        }

        if has_value {
            let parent = match self.role {
                Role::Secret | Role::Store | Role::Collection => Role::Content,
                role => role,
            };
            let places = pair_names
                .iter()
                .map(|name| Place::new(parent, NamedBy::User).child(name));
            map.pair_value = places.max_by_key(|place| (place.role.is_secret(), place.suspicion()));
        }
        map
    }

    /// Whether `text` is a secret as a whole just because it stands here.
    pub fn gives_away(self, text: &str) -> bool {
        let text = text.trim();
        match self.role {
            Role::Content => !text.is_empty(),
            Role::Collection | Role::Secret => looks::could_be_secret(text),
            Role::Suspect | Role::Store => self.bears_out_suspicion(text),
            Role::Logins => looks::is_user_and_password(text),
            _ => false,
        }
    }

    /// Whether a text under a name such as `routing_key` is one opaque word, and no known identifier.
    fn bears_out_suspicion(self, text: &str) -> bool {
        let has_parts = text.contains(char::is_whitespace)
            || text.contains("://")
            || (self.named_by == NamedBy::Url && text.starts_with('/'));
        // Names keep their words apart, and passphrases often do not.
        let is_run_together = text.len() >= SHORTEST_PHRASE
            && self.named_by == NamedBy::User
            && text.starts_with(char::is_lowercase)
            && text.bytes().all(|byte| byte.is_ascii_alphabetic())
            && (!text.contains(char::is_uppercase) || Role::of(text) == Role::Plain);

        !has_parts
            && text.len() >= SHORTEST_SUSPECT
            && (is_run_together || !looks::is_wordy(text))
            && looks::could_be_secret(text)
            && !looks::is_identifier(text)
            && document::read(text).is_none()
    }

    /// Whether all that stands here is secret, whatever its keys.
    pub fn is_all_secret(self) -> bool {
        self.role == Role::Content
    }

    pub fn is_secret(self) -> bool {
        self.role.is_secret()
    }

    /// Whether the name says that the value is something other than a secret: a user, a path, an id.
    pub fn describes(self) -> bool {
        matches!(
            self.role,
            Role::About | Role::Logins | Role::Identifier | Role::Reference
        )
    }

    /// Whether [`Place::gives_away`] can be true here. It is a quick test that needs no value.
    pub fn may_give_away(self) -> bool {
        self.is_secret() || self.role == Role::Logins || self.suspicion() == Suspicion::Any
    }

    pub fn suspicion(self) -> Suspicion {
        match (self.role, self.named_by) {
            (Role::Identifier | Role::Reference, _) => Suspicion::None,
            (Role::Suspect | Role::Store, _) => Suspicion::Any,
            (Role::FreeForm, _) | (_, NamedBy::User | NamedBy::Url) => Suspicion::Long,
            (_, NamedBy::Provider) => Suspicion::MixedCase,
        }
    }
}

/// `name`, or a longer key such as `http_header_name`.
fn is_pair_name(key: &str) -> bool {
    PAIR_NAMES.contains(&key) || key.ends_with("_name") || key.ends_with("Name")
}

/// The place of a map, and what its members say of each other.
#[derive(Clone, Copy, Debug)]
pub struct MapPlace {
    own: Place,
    /// For a name/value pair, the place that the name gives the value.
    pair_value: Option<Place>,
    is_secret_object: bool,
    /// It describes a file with a name such as `db_password`.
    is_secret_file: bool,
    /// It stands under a secret's name and has a user, so its `key` is that user's.
    is_login: bool,
    is_web_key: bool,
}

impl MapPlace {
    /// Whether a neighbour can decide the place of a member with this key.
    pub fn may_speak_for(key: &str) -> bool {
        PAIR_VALUES.contains(&key) || SECRET_OBJECT_FIELDS.contains(&key) || key == FILE_CONTENT
    }

    /// The place that a neighbour gives to this member, if one does.
    pub fn by_neighbour(&self, key: &str) -> Option<Place> {
        if self.is_secret_object && SECRET_OBJECT_FIELDS.contains(&key) {
            Some(Place::new(Role::Content, NamedBy::User))
        } else if (self.is_secret_file && key == FILE_CONTENT) || (self.is_login && key == "key") {
            Some(Place::new(Role::Secret, NamedBy::User))
        } else if self.is_web_key && PUBLIC_WEB_KEY_FIELDS.contains(&key) {
            Some(Place::IDENTIFIER)
        } else if PAIR_VALUES.contains(&key) {
            self.pair_value
        } else {
            None
        }
    }

    pub fn member(&self, key: &str) -> Place {
        self.by_neighbour(key)
            .unwrap_or_else(|| self.own.child(key))
    }
}
