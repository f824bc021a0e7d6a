//! What people call the parts of the documents that resources hold: policies, manifests, task
//! definitions and the like.
//!
//! These words are only shown. No key or fingerprint depends on them, so they are free to grow.

/// Fields that name an element of a list, best first. Those with an `@` are attributes in XML.
pub const NAMING_FIELDS: &[&str] = &[
    "Sid",
    "name",
    "Name",
    "@name",
    "key",
    "Key",
    "@key",
    "id",
    "Id",
    "ID",
    "@id",
    "job_name",
    "alert",
    "record",
    "title",
    "displayName",
    "host",
    "path",
    "containerPath",
    "containerPort",
    "port",
    "rulePriority",
    "ParameterKey",
    "rolearn",
    "userarn",
];

/// Fields that hold all that a named element has to say, as in `{"name": "TZ", "value": "UTC"}`.
pub const VALUE_FIELDS: &[&str] = &["value", "Value", "ParameterValue"];

/// Keys that only lead to a list, and that nobody says aloud in front of its element's name.
pub const WRAPPERS: &[&str] = &["spec", "template", "jobTemplate", "containerProperties"];

/// What one element of a list is called.
pub struct Noun {
    pub word: &'static str,
    /// The keys under which such lists stand.
    pub lists: &'static [&'static str],
    /// The fields that give an element away where its list is the whole document, and has no key.
    pub telltales: &'static [&'static str],
    /// A field that is always said with the name, as a statement's effect is.
    pub qualifier: Option<&'static str>,
    /// Whether the names are identifiers, which need no quotes.
    pub is_bare: bool,
}

impl Noun {
    const fn new(word: &'static str, lists: &'static [&'static str]) -> Noun {
        Noun {
            word,
            lists,
            telltales: &[],
            qualifier: None,
            is_bare: false,
        }
    }
}

pub const NOUNS: &[Noun] = &[
    Noun {
        qualifier: Some("Effect"),
        ..Noun::new("statement", &["Statement"])
    },
    Noun {
        telltales: &["name", "image"],
        ..Noun::new("container", &["containers", "containerDefinitions"])
    },
    Noun {
        is_bare: true,
        ..Noun::new("env", &["env", "environment", "extraEnv", "extraEnvVars"])
    },
    Noun {
        is_bare: true,
        ..Noun::new("secret", &["secrets"])
    },
    Noun {
        telltales: &["name", "type"],
        ..Noun::new("field", &["fields"])
    },
    Noun {
        telltales: &["rolearn"],
        ..Noun::new("role", &["mapRoles"])
    },
    Noun {
        telltales: &["userarn"],
        ..Noun::new("user", &["mapUsers", "users"])
    },
    Noun::new("init container", &["initContainers"]),
    Noun::new("port", &["ports", "portMappings"]),
    Noun::new("mount", &["mountPoints", "volumeMounts"]),
    Noun::new("volume", &["volumes"]),
    Noun::new("rule", &["rules", "Rules"]),
    Noun::new("group", &["groups"]),
    Noun::new("host", &["hosts"]),
    Noun::new("path", &["paths"]),
    Noun::new("file", &["write_files"]),
    Noun::new("job", &["scrape_configs"]),
    Noun::new("widget", &["widgets"]),
    Noun::new("panel", &["panels"]),
    Noun::new("step", &["steps", "mainSteps"]),
    Noun::new("tag", &["tags", "Tags"]),
];
