//! Names and shapes that give a secret away. Names are matched word by word, in any case.

/// A name with one of these words is a secret's, unless it ends in one of [`ABOUT_A_SECRET`].
pub const SECRET_WORDS: &[&str] = &[
    "password",
    "passwords",
    "passwd",
    "passphrase",
    "secret",
    "secrets",
    "token",
    "credential",
    "credentials",
    "apikey",
    "privatekey",
    "accesskey",
    "secretkey",
    "authtoken",
    "connectionstring",
    "kubeconfig",
];

/// These count only as a name's last word.
pub const SECRET_LAST_WORDS: &[&str] = &[
    "pass",
    "pwd",
    "pw",
    "psk",
    "pat",
    "dsn",
    "sas",
    "sig",
    "salt",
    "authorization",
    "auth",
    "tokens",
    "pin",
];

/// Endings that count inside a word too, as in `PGPASSWORD`.
pub const SECRET_ENDINGS: &[&str] = &["password", "passwd", "secret", "token", "apikey"];

/// Neighbouring words that make a secret's name, as in `private_key_pem`.
pub const SECRET_PAIRS: &[(&str, &str)] = &[
    ("private", "key"),
    ("api", "key"),
    ("api", "keys"),
    ("access", "key"),
    ("connection", "string"),
    ("webhook", "url"),
];

/// A name that ends in one of these describes a secret or points to one.
pub const ABOUT_A_SECRET: &[&str] = &[
    "id",
    "ids",
    "arn",
    "arns",
    "name",
    "names",
    "ref",
    "from",
    "path",
    "file",
    "type",
    "kind",
    "version",
    "stages",
    "length",
    "policy",
    "ttl",
    "duration",
    "days",
    "hours",
    "minutes",
    "seconds",
    "validity",
    "expiry",
    "expiration",
    "age",
    "enabled",
    "required",
    "mode",
    "algorithm",
    "endpoint",
    "source",
    "count",
    "size",
    "prefix",
    "namespace",
    "description",
    "units",
    "region",
    "provider",
    "method",
    "prevention",
    "status",
];

/// A `…_key` is a secret, unless one of these words comes just before `key`.
pub const HARMLESS_KEYS: &[&str] = &[
    "hash",
    "range",
    "partition",
    "sort",
    "row",
    "foreign",
    "shard",
    "public",
    "pub",
    "encoded",
    "kms",
    "crypto",
    "tag",
    "label",
    "topology",
    "object",
    "s3",
    "cache",
    "condition",
    "context",
    "route",
    "state",
    "parameter",
    "attribute",
    "dimension",
    "group",
    "bucket",
];

/// Exact names that the rules above would take for secrets.
pub const HARMLESS_NAMES: &[&str] = &[
    "http_tokens",
    "authorization",
    "proxy_pass",
    "max_tokens",
    "creation_token",
];

/// Values that point to a secret or are a setting, whatever their name.
pub const POINTER_PREFIXES: &[&str] = &["arn:", "projects/", "/subscriptions/", "alias/"];

/// The fields of a name/value pair.
pub const PAIR_NAMES: &[&str] = &["Key", "Name", "ParameterKey", "header_name", "key", "name"];
pub const PAIR_VALUES: &[&str] = &[
    "ParameterValue",
    "Value",
    "header_value",
    "insecure_value",
    "value",
    "values",
];

/// The fields of a Kubernetes Secret that hold its content.
pub const SECRET_OBJECT_FIELDS: &[&str] = &["binary_data", "data", "stringData"];

/// Types whose import id is the secret itself.
pub const SECRET_ID_TYPES: &[&str] = &["random_password", "random_bytes"];

/// What well-known credentials start with, and the least number of characters that follow. `H4sI` is
/// gzip in base64, which cannot be searched.
pub const TOKEN_PREFIXES: &[(&str, usize)] = &[
    ("ghp_", 20),
    ("gho_", 20),
    ("ghs_", 20),
    ("ghu_", 20),
    ("github_pat_", 20),
    ("glpat-", 16),
    ("xoxb-", 16),
    ("xoxp-", 16),
    ("xapp-", 16),
    ("sk_live_", 12),
    ("sk_test_", 12),
    ("rk_live_", 12),
    ("whsec_", 12),
    ("sk-ant-", 20),
    ("sk-proj-", 20),
    ("AIza", 30),
    ("hvs.", 20),
    ("npm_", 30),
    ("eyJhbGci", 20),
    ("Bearer ", 8),
    ("H4sI", 20),
    ("hooks.slack.com/services/", 16),
    ("discord.com/api/webhooks/", 16),
];

/// Maps of which every value is a secret.
pub const SECRET_COLLECTIONS: &[&str] = &[
    "secrets",
    "passwords",
    "tokens",
    "api_keys",
    "credentials",
    "stringData",
];

/// Values that are never secrets.
pub const FLAG_WORDS: &[&str] = &[
    "true", "false", "null", "none", "yes", "no", "on", "off", "enabled", "disabled",
];

/// How an expression starts, where source or a template only refers to a secret.
pub const REFERENCE_PREFIXES: &[&str] = &[
    "var.", "local.", "data.", "module.", "each.", "${", "$(", "{{",
];
