//! Whether one word of a command stands where a password would.

use std::net::Ipv4Addr;

use crate::model::json::offset_in;
use crate::secrets::looks;
use crate::secrets::names::{is_name_byte, split_off_name};
use crate::secrets::place::Place;
use crate::secrets::words::{
    JOINED_PASSWORD_PROGRAMS, LOGIN_CALLS, MEMBER_KINDS, PASSWORD_OPERANDS, PASSWORD_OPTIONS,
    PASSWORD_POSITIONS, PASSWORD_READERS, SMALL_WORDS, USER_OPTIONS,
};

pub const QUOTES: [char; 3] = ['"', '\'', '\\'];

/// How a password is written in its word.
#[derive(Clone, Copy)]
pub enum PasswordForm {
    Whole,
    /// `-pPASSWORD`
    AfterOption,
    /// `user:PASSWORD`, or with another separator.
    AfterUser(char),
    /// `user:PASSWORD@host`, or with another separator.
    BeforeHost(char),
    /// `host:port:database:user:PASSWORD`, as in `.pgpass`.
    LastField,
}

/// One word, with those around it.
pub struct WordInLine<'w> {
    /// The text that the words are cut from, if there is one.
    pub text: &'w str,
    pub earlier: &'w [&'w str],
    /// The last three of `earlier`, nearest first and without their quotes.
    pub nearest: [&'w str; 3],
    pub word: &'w str,
    pub later: &'w [&'w str],
}

impl WordInLine<'_> {
    /// How this word holds a password, if it stands where one would.
    pub fn form(&self) -> Option<PasswordForm> {
        if self.word.starts_with('-') {
            let is_joined = self.word.len() > 2 && self.word.starts_with("-p");
            return (is_joined && self.runs(|program| JOINED_PASSWORD_PROGRAMS.has(program)))
                .then_some(PasswordForm::AfterOption);
        }
        if self.word.starts_with(['|', '&', '>', '<', '=', ':']) {
            return None;
        }

        if is_pgpass_line(self.word.trim_matches(QUOTES)) {
            return Some(PasswordForm::LastField);
        }

        self.before_a_host()
            .or_else(|| self.after_an_option())
            .or_else(|| self.before_a_pipe())
            .or_else(|| self.with_its_user())
            .or_else(|| self.put_in_a_vault())
            .or_else(|| self.is_operand().then_some(PasswordForm::Whole))
    }

    fn is_operand(&self) -> bool {
        self.follows_its_name()
            || self.is_in_position()
            || self.ends_a_change_of_password()
            || self.follows_a_user_in_a_call()
            || self.is_a_devices_password()
    }

    /// The word that many before this one, without its quotes.
    fn back(&self, distance: usize) -> &str {
        self.nearest[distance - 1]
    }

    /// The earlier words of the same command, nearest first, without their folders.
    fn own_words(&self) -> impl Iterator<Item = &str> {
        let words = self.earlier.iter().rev();
        let words =
            words.take_while(|word| !matches!(**word, "|" | "&&" | "||") && !word.ends_with(';'));
        words.map(|word| {
            word.rsplit('/')
                .next()
                .unwrap_or_default()
                .trim_matches(QUOTES)
        })
    }

    /// Whether some earlier word of the same command is such a program.
    fn runs(&self, is_program: impl Fn(&str) -> bool) -> bool {
        self.own_words().any(is_program)
    }

    /// `app:PASSWORD@tcp(db)/app`, and Oracle's `scott/PASSWORD@db`.
    fn before_a_host(&self) -> Option<PasswordForm> {
        let (credentials, host) = self.word.rsplit_once('@')?;
        if credentials.contains("jdbc:oracle:") || self.runs(|program| program == "sqlplus") {
            return Some(PasswordForm::BeforeHost('/'));
        }

        let (user, password) = credentials.split_once(':')?;
        let user = user
            .rsplit('=')
            .next()
            .unwrap_or_default()
            .trim_matches(QUOTES);
        let is_user = user.bytes().all(is_name_byte) && !MEMBER_KINDS.has_any_case(user);
        let is_server = matches!(host, "tcp" | "unix")
            || host.contains([':', '/'])
            || !looks::is_wordy(password);
        let is_other =
            password.starts_with("//") || password.contains(':') || host.starts_with("sha256:");
        (is_user && is_server && !is_other).then_some(PasswordForm::BeforeHost(':'))
    }

    fn after_an_option(&self) -> Option<PasswordForm> {
        let option = self.back(1);
        if !option.starts_with('-') {
            return None;
        }

        if matches!(
            option,
            "-u" | "-U" | "-a" | "--user" | "--proxy-user" | "--auth" | "--creds"
        ) {
            // Docker's `-u 1000:1000` and `-u app:app` are a user and a group.
            let is_owner = self.runs(|program| matches!(program, "run" | "exec" | "chown"))
                && !self.runs(|program| program == "curl");
            if self.word.contains(':') && !self.word.contains("://") && !is_owner {
                return Some(PasswordForm::AfterUser(':'));
            }
            if self.word.contains('%') && option == "-U" {
                return Some(PasswordForm::AfterUser('%'));
            }
        }

        let takes_password = |(program, known): &(&str, &str)| {
            *known == option && self.runs(|word| word == *program)
        };
        let is_password = PASSWORD_OPTIONS.iter().any(takes_password)
            || (matches!(option, "-p" | "-P" | "-w") && self.may_be_a_users_password())
            || (matches!(option, "--value" | "-Value" | "--body") && self.names_a_secret());
        is_password.then_some(PasswordForm::Whole)
    }

    /// Whether the command says that its `--value` is a secret, by the `--name` that it gives or by its own words.
    fn names_a_secret(&self) -> bool {
        let mut pairs = self.earlier.windows(2).chain(self.later.windows(2));
        let is_named = pairs.any(|pair| {
            matches!(pair[0], "--name" | "-Name" | "--key" | "-n")
                && Place::TEXT.child(pair[1].trim_matches(QUOTES)).is_secret()
        });
        is_named || self.later.contains(&"SecureString") || {
            self.runs(|word| matches!(word, "secret" | "SecureString"))
        }
    }

    /// `vault kv put PATH NAME=X`
    fn put_in_a_vault(&self) -> Option<PasswordForm> {
        let is_put = self.word.contains('=')
            && self.runs(|word| word == "kv")
            && self.runs(|word| matches!(word, "put" | "patch"));
        is_put.then_some(PasswordForm::AfterUser('='))
    }

    /// `login("USER", "X")`, `BasicAuth(user, "X")` and `auth=("USER", "X")`.
    fn follows_a_user_in_a_call(&self) -> bool {
        if !self.word.starts_with(QUOTES) || self.earlier.len() < 2 {
            return false;
        }

        let [call, user] = [2, 1].map(|distance| self.earlier[self.earlier.len() - distance]);
        let is_called = self.follows_in_text(call, "(") && self.follows_in_text(user, ",");
        is_called && LOGIN_CALLS.ends(&call.trim_end_matches('=').to_ascii_lowercase())
    }

    /// Whether `sign` comes right after an earlier word. Arguments that are given as a list have no signs.
    fn follows_in_text(&self, word: &str, sign: &str) -> bool {
        offset_in(self.text, word).is_some_and(|at| self.text[at + word.len()..].starts_with(sign))
    }

    /// `neighbor 192.0.2.1 password X` and `snmp-server community X`, as routers and firewalls have them.
    fn is_a_devices_password(&self) -> bool {
        let is_address = |word: &&str| word.parse::<Ipv4Addr>().is_ok();
        match self.back(1) {
            "community" => self.back(2).starts_with("snmp"),
            "password" | "secret" | "key" => {
                let mut words = self.earlier.iter().chain(self.later);
                let is_prose = words.clone().any(|word| SMALL_WORDS.has(word));
                words.any(is_address) && !is_prose && !is_address(&self.word)
            }
            _ => false,
        }
    }

    /// Whether the word after `-p` is a password, and no port or path. A command that is given a
    /// user is usually given the password too.
    fn may_be_a_users_password(&self) -> bool {
        let is_own = |word: &&&str| !matches!(**word, "|" | "&&" | "||");
        let mut later = self.later.iter().take_while(is_own);
        let follows_a_user = self.runs(|word| USER_OPTIONS.has(word));

        let value = self.word.trim_matches(QUOTES);
        if value.contains(':') {
            return false;
        }
        if !looks::is_wordy(value) {
            return follows_a_user || later.any(|word| USER_OPTIONS.has(word));
        }

        // These take a user to run as, or ask for the password. `-w` is often a switch.
        let has_other_use = self.back(1) == "-w"
            || self.runs(|word| {
                matches!(word, "sudo" | "run" | "exec") || JOINED_PASSWORD_PROGRAMS.has(word)
            });
        let is_word = value.contains(char::is_alphabetic) && !value.contains(['/', '.']);
        follows_a_user && is_word && !has_other_use
    }

    /// `… reset-admin-password X` and `… set_password USER X`, whatever the program.
    fn ends_a_change_of_password(&self) -> bool {
        let changes_a_password = |word: &str| {
            word.contains("passw")
                && !word.starts_with('-')
                && word.bytes().all(is_name_byte)
                && ["set", "change", "update"]
                    .iter()
                    .any(|verb| word.contains(verb))
        };

        let is_last = self
            .later
            .first()
            .is_none_or(|next| next.starts_with(['|', '&', '>']));
        is_last
            && self.back(1).starts_with(char::is_alphanumeric)
            && self.own_words().take(2).any(changes_a_password)
    }

    /// `echo PASSWORD | passwd --stdin`
    fn before_a_pipe(&self) -> Option<PasswordForm> {
        let is_piped = self.later.first() == Some(&"|");
        if !is_piped || !self.runs(|program| matches!(program, "echo" | "printf")) {
            return None;
        }

        let mut piped = self
            .later
            .iter()
            .map(|word| word.trim_end_matches(['"', '\'', ';', ')']));
        match piped.find(|word| PASSWORD_READERS.has(word) || *word == "-S") {
            Some("chpasswd") => Some(PasswordForm::AfterUser(':')),
            Some(_) => Some(PasswordForm::Whole),
            None => None,
        }
    }

    /// `stats auth USER:X` and `sentinel auth-pass NAME X`: a directive that also says whose password it sets.
    fn with_its_user(&self) -> Option<PasswordForm> {
        if !self.later.is_empty() || self.earlier.len() > 3 {
            return None;
        }
        let is_secret_name =
            |word: &str| word.bytes().all(is_name_byte) && Place::TEXT.child(word).is_secret();

        if let Some((user, password)) = self.word.split_once(':') {
            let is_pair = user.bytes().all(is_name_byte) && !password.contains([':', '/']);
            let is_port = password.parse::<u16>().is_ok();
            return (is_pair && !is_port && is_secret_name(self.back(1)))
                .then_some(PasswordForm::AfterUser(':'));
        }

        let name = self.back(2);
        let sets_one = name.starts_with("auth") && name.contains("pass") && is_secret_name(name);
        (sets_one && looks::is_wordy(self.back(1))).then_some(PasswordForm::Whole)
    }

    /// `--token X`, `PASSWORD 'X'`, `IDENTIFIED BY 'X'`, `requirepass X`, `the password is X`.
    fn follows_its_name(&self) -> bool {
        let is_quoted = self.word.starts_with(QUOTES);
        let value = self.word.trim_end_matches([';', '.']);
        let value = if is_quoted {
            value.trim_end_matches(')').trim_matches(QUOTES)
        } else {
            value.trim_end_matches(QUOTES)
        };

        let name = match self.back(1) {
            by if by.eq_ignore_ascii_case("by") => {
                return self.runs(|word| word.eq_ignore_ascii_case("identified"));
            }
            "is" | "to" => self.back(2),
            // What code falls back on: `process.env.TOKEN || "…"`.
            "||" | "??" | "?:" | "or" if is_quoted => {
                let read = self.back(2).trim_end_matches([')', ']', '"', '\'']);
                split_off_name(read).1
            }
            // A method of any object: `(…).SetPassword("…")`.
            name if is_quoted => name.rsplit(").").next().unwrap_or_default(),
            name => name,
        };
        if !name
            .bytes()
            .all(|byte| is_name_byte(byte) || b"/:".contains(&byte))
            || name.ends_with(':')
            // Tags, as in `team:auth,env:prod`.
            || (name.contains(':') && value.contains(':') && !is_quoted)
        {
            return false;
        }
        let (_, name) = split_off_name(name);

        let place = Place::TEXT.child(name);
        if !place.gives_away(value) {
            return false;
        }

        if name.starts_with('-') && !name.starts_with("--no-") {
            return true;
        }
        if !place.is_secret() {
            return false;
        }

        // `username ops privilege 15 secret X`
        let is_last = self.later.is_empty()
            && self.back(1).ends_with(name)
            && !Place::TEXT.child(value).describes();
        if is_last && matches!(self.earlier.first(), Some(&("user" | "username"))) {
            return true;
        }

        // `kubectl get secret X`
        if matches!(name, "secret" | "secrets") && self.earlier.len() > 1 {
            return false;
        }

        // Prose has such names too, so something more must speak for a password.
        is_quoted
            || (is_last && self.is_directive(name))
            || (name == "password" && self.takes_a_password_argument())
            || (name == "password" && is_last && self.ends_a_command())
            || is_password_like(name, value)
    }

    /// Whether it is joined words, such as `plum-tree`, at the end of a line that is no sentence.
    fn ends_a_command(&self) -> bool {
        let is_sentence = self.earlier.iter().any(|word| {
            SMALL_WORDS.has_any_case(word) || matches!(*word, "#" | "//" | "echo" | "grep")
        });
        self.word.contains('-') && !is_sentence
    }

    /// Whether the line does nothing but set `name`, as `requirepass X` and `config set db.password X` do.
    fn is_directive(&self, name: &str) -> bool {
        match self.earlier.len() {
            1 => is_compound(name) || name == "password" || name == "secret",
            2 => is_compound(name),
            _ => is_compound(name) && self.runs(|word| matches!(word, "set" | "write" | "put")),
        }
    }

    /// `login USER password X` and `mysqladmin password X`.
    fn takes_a_password_argument(&self) -> bool {
        self.back(3) == "login"
            || self.back(2).contains("password")
            || self.runs(|word| word == "mysqladmin")
    }

    /// Whether a known program takes its password here, as in `net user NAME X`.
    fn is_in_position(&self) -> bool {
        let is_net_user =
            self.back(3).eq_ignore_ascii_case("net") && self.back(2).eq_ignore_ascii_case("user");
        if is_net_user {
            return !self.word.starts_with('/');
        }

        let is_operand = |(program, word, distance): &(&str, &str, usize)| {
            self.back(*distance) == *word && self.runs(|own| own == *program)
        };
        if PASSWORD_OPERANDS.iter().any(is_operand) && !self.word.contains("://") {
            return true;
        }

        // `openssl passwd -6 -salt SALT X`
        if self.earlier.contains(&"openssl") && self.runs(|word| word == "passwd") {
            return self.back(1).starts_with('-')
                || self.back(1) == "passwd"
                || self.back(2) == "-salt";
        }

        // `mc alias set NAME URL USER X`
        if self.back(2).contains("://") && self.runs(|program| program == "mc") {
            return true;
        }

        let operands = self
            .own_words()
            .filter(|word| !word.starts_with('-'))
            .take(3);
        (1..).zip(operands).any(|(distance, word)| {
            PASSWORD_POSITIONS
                .iter()
                .any(|(known, position)| *position == distance && known.eq_ignore_ascii_case(word))
        })
    }
}

/// Whether the `value` after `name` is too odd to be the next word of a sentence.
fn is_password_like(name: &str, value: &str) -> bool {
    let has_digit = value.contains(|letter: char| letter.is_ascii_digit());
    (has_digit || value.contains('!'))
        && (!looks::is_wordy(value) || (value.len() >= 6 && name.contains("assword")))
}

fn is_pgpass_line(line: &str) -> bool {
    let is_port = |field: &str| field == "*" || (field.len() >= 4 && field.parse::<u16>().is_ok());
    let is_address = line
        .bytes()
        .all(|byte| byte.is_ascii_hexdigit() || b":/".contains(&byte));
    line.len() > 12
        && line.split(':').count() == 5
        && line.split(':').nth(1).is_some_and(is_port)
        && !is_address
}

/// Whether it is a setting's name wherever it stands, as `auth_pass` and `requirepass` are.
fn is_compound(name: &str) -> bool {
    name.contains(['_', '.']) || matches!(name, "requirepass" | "masterauth" | "rootpw" | "bindpw")
}
