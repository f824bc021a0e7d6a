//! The words and prefixes that the guesses rest on.

use std::sync::OnceLock;

use rustc_hash::FxHashSet;

/// Words with white space between them. They are in lower case, unless their comment says otherwise.
pub struct Words {
    list: &'static str,
    set: OnceLock<FxHashSet<&'static str>>,
    by_first_byte: OnceLock<ByByte>,
    by_last_byte: OnceLock<ByByte>,
}

/// For each byte, the words that have it at one of their ends.
type ByByte = Vec<Vec<&'static str>>;

impl Words {
    pub const fn new(list: &'static str) -> Words {
        Words {
            list,
            set: OnceLock::new(),
            by_first_byte: OnceLock::new(),
            by_last_byte: OnceLock::new(),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &'static str> {
        self.list.split_ascii_whitespace()
    }

    fn set(&self) -> &FxHashSet<&'static str> {
        self.set.get_or_init(|| self.iter().collect())
    }

    pub fn has(&self, word: &str) -> bool {
        self.set().contains(word)
    }

    /// The same for a word in any case.
    pub fn has_any_case(&self, word: &str) -> bool {
        let mut buffer = [0; 32];
        let Some(lower) = buffer.get_mut(..word.len()) else {
            return false;
        };
        lower.copy_from_slice(word.as_bytes());
        lower.make_ascii_lowercase();
        str::from_utf8(lower).is_ok_and(|lower| self.has(lower))
    }

    pub fn starts(&self, text: &str) -> bool {
        let prefixes = self.with_same_byte(&self.by_first_byte, <[u8]>::first, text);
        prefixes.iter().any(|prefix| text.starts_with(prefix))
    }

    pub fn ends(&self, text: &str) -> bool {
        let endings = self.with_same_byte(&self.by_last_byte, <[u8]>::last, text);
        endings.iter().any(|ending| text.ends_with(ending))
    }

    /// The words that have the same byte as `text` at one `end`. The `index` is built on first use.
    fn with_same_byte<'i>(
        &self,
        index: &'i OnceLock<ByByte>,
        end: fn(&[u8]) -> Option<&u8>,
        text: &str,
    ) -> &'i [&'static str] {
        let position = |text: &str| end(text.as_bytes()).map_or(0, |byte| usize::from(*byte));
        let index = index.get_or_init(|| {
            let mut index = vec![Vec::new(); 256];
            for word in self.iter() {
                index[position(word)].push(word);
            }
            index
        });
        &index[position(text)]
    }
}

// The words of names.

/// These count anywhere in a name, and at the end of a longer word, as in `PGPASSWORD`.
pub static PASSWORDS: Words = Words::new("password passwd passphrase passcode passwort");

/// These count as a name's last word, or at the end of it.
pub static SECRET_ENDINGS: Words = Words::new("secret token pass pwd pw apikey credential");

/// These count as a name's last word.
pub static SECRETS: Words = Words::new(
    "salt pepper auth pword pswd psw psk pin authorization kubeconfig masterauth bearer mnemonic",
);

/// These are often a secret's name, and often a setting's.
pub static SUSPECTS: Words = Words::new(
    "auth cookie session seed sig signature signing hmac jwt sas pat dsn license licence webhook hook
     connectionstring cred sk otp totp community iv hec unseal",
);

/// All that is under one of these is secret.
pub static COLLECTIONS: Words =
    Words::new("passwords tokens credentials creds apikeys chpasswd htpasswd");

/// A header such as `X-Origin-Verify` that ends in one of these proves who is calling.
pub static PROOFS: Words = Words::new("verify bypass signature");

/// Files that are tables of users and their passwords, though their names do not say so.
pub static CREDENTIAL_FILES: Words =
    Words::new("userlist.txt users.txt users.properties users.acl");

/// A key is a secret after one of these.
pub static SECRET_KEYS: Words = Words::new(
    "api access secret private priv encryption encrypt decryption signing master license licence shared preshared auth
     app application client account admin session subscription jwt hmac write integration gossip instrumentation
     activation aes cipher cookie fernet",
);

/// A key is an identifier after one of these.
pub static PUBLIC_KEYS: Words = Words::new(
    "public pub publishable site authorized recv kms object s3 cache state bucket idempotency",
);

/// A key is the name of a field after one of these.
pub static FIELD_KEYS: Words = Words::new(
    "hash range partition sort row foreign shard tag label topology condition context route parameter attribute
     dimension group project flag feature lookup message metric",
);

/// A secret is the name of one after these, as in Kubernetes' `tlsSecret`.
pub static NAMED_SECRETS: Words =
    Words::new("tls pull ca cert certificate external k8s kubernetes");

/// With one of these, a name is about what to do with a secret: `existingSecret`, `max_tokens`.
pub static SWITCHES: Words = Words::new(
    "existing use enable disable require allow max min generate automount rotate from extra",
);

/// These say which one, or how it is spelled, so the word before them decides: `DB_PASS_PROD`, `private_key_pem`.
pub static QUALIFIERS: Words = Words::new(
    "prod production live test dev staging stage qa old new current previous primary secondary v value data string str
     text plain plaintext raw b base hex pem json csv list wo",
);

/// A name that ends in one of these is an identifier's, however random that looks.
pub static IDENTIFIERS: Words = Words::new(
    "id ids kid keyid clientid vault template uid uuid guid sid arn arns name names sha base64sha md crc crc32c hash digest checksum etag fingerprint thumbprint
     thumbprints commit revision rev version release build tag image ami bucket table host hostname domain fqdn serial
     identifier verification cert certs certificate certificates ca cabundle pubkey modulus tenant tenants subscription account zone pool
     distribution stack cluster role function queue topic stream prefix suffix selector channel aud audience",
);

/// After a secret's name, these may say which one it is, and not what it holds: `GITHUB_TOKEN_RELEASE`.
pub static OWNERS: Words = Words::new(
    "vault release build cluster function stack account subscription tenant channel host role queue topic stream zone",
);

/// These say so anywhere in a name that does not speak of a secret: `PRICE_ID_YEARLY`, `SHA256_ARM64`.
pub static IDENTIFIER_KINDS: Words =
    Words::new("id ids sha commit digest checksum thumbprint template");

/// A name that ends in one of these describes something, or points to it.
pub static ABOUT: Words = Words::new(
    "path paths file files filename dir location url uri urls uris endpoint address port user username login email
     schema type types kind stages length policy policies permissions ttl duration days hours minutes
     seconds validity expiry expiration expires lifetime timeout interval period age enabled disabled required create
     mode algorithm source count size limit namespace description units region provider method methods prevention
     status issuer sub claim claims scope scopes audiences header param parameter field attribute env var variable
     format encoding encryption complexity authentication plugin strategy rotation reset history spec usage flows
     cidrs store backend engine manager class driver labels annotations command cmd regex pattern message
     project hasher hashing validators stdin profile prompt characters chars uses only identity subject title",
);

/// Under one of these, a secret's name is only the name of one.
pub static REFERENCES: Words = Words::new("ref refs reference from");

/// The same, as whole names in their own case.
pub static REFERENCE_NAMES: Words =
    Words::new("secret_environment_variables secret_volumes secretKeys");

/// Whole names that the rules would take for a secret's.
pub static HARMLESS_NAMES: Words = Words::new(
    "-newkey http_tokens dkim_tokens creation_token lock_token idempotency_token proxy_pass fastcgi_pass uwsgi_pass grpc_pass bypass compass nopasswd",
);

/// Under one of these, the keys are the user's own words.
pub static FREE_FORM: Words = Words::new(
    "variables vars env environment settings data headers metadata parameters properties arguments args command
     config options subkeys substitutions",
);

/// The two fields of a name/value pair, in their own case.
pub const PAIR_NAMES: &[&str] = &[
    "Key",
    "Name",
    "ParameterKey",
    "header_name",
    "key",
    "name",
    "parameter_name",
    "variable_name",
];
pub const PAIR_VALUES: &[&str] = &[
    "ParameterValue",
    "Value",
    "header_value",
    "insecure_value",
    "parameter_value",
    "stringValue",
    "string_value",
    "text",
    "value",
    "values",
    crate::document::OWN_TEXT,
];

/// The fields of a file that is to be written, as in cloud-init's `write_files`.
pub const FILE_NAMES: &[&str] = &["destination", "filename", "path"];
pub const FILE_CONTENT: &str = "content";

/// The fields of a Kubernetes Secret that hold its content, in their own case.
pub const SECRET_OBJECT_FIELDS: &[&str] = &["binary_data", "data", "stringData"];

/// The fields of a JSON web key that are its public half.
pub const PUBLIC_WEB_KEY_FIELDS: &[&str] = &["n", "x", "y", "x5c", "x5t", "x5t#S256"];

/// Attributes that providers mark whatever they hold.
pub static STORES: Words = Words::new(
    "value values data binary_data data_json secret_string secret_data plaintext_value content set_sensitive",
);

/// What stands unmarked in an attribute that ends in one of these is no secret.
pub static PUBLIC_ATTRIBUTES: Words = Words::new(
    "id arn name username region location zone address endpoint host hostname fqdn port bucket engine namespace",
);

/// In the rest of a resource that changes, copies are looked for only if it has one of these in a name.
pub static COPIED_NAMES: Words = Words::new("password passwd secret token apikey");

/// Arguments that describe the code, or say where more of it is.
pub static DOCUMENTATION: Words =
    Words::new("description source version required_version error_message");

/// Types whose import id is the secret itself.
pub const SECRET_ID_TYPES: &[&str] = &["random_password", "random_bytes"];

/// For a resource type, the attributes that all spell the same bytes.
pub const SAME_VALUE: &[(&str, &[&str])] = &[
    (
        "random_id",
        &["id", "hex", "dec", "b64", "b64_std", "b64_url"],
    ),
    ("random_bytes", &["base64", "hex"]),
];

// The words of values.

/// Values that are never secrets.
pub static FLAGS: Words = Words::new(
    "true false null nil none yes no on off enabled disabled required optional auto custom read write include omit ~ seconds minutes hours
     days basic digest bearer oauth oauth2 oidc saml ldap iam jwt kerberos ntlm sasl scram mtls anonymous
     managedidentity workloadidentity",
);

/// What code has after `password:` where it declares one.
pub static TYPE_NAMES: Words = Words::new("str string bytes any secretstr securestring");

/// Words that sentences have, and passphrases seldom do.
pub static SMALL_WORDS: Words =
    Words::new("the a an by of to is are was in for from every each when must should");

pub static UNITS: Words = Words::new("ms s m h d w y min sec k kb mb gb ki mi gi g");

/// Words with a digit in them.
pub static TECHNICAL: Words = Words::new(
    "oauth2 s3 k3 ec2 md5 sha1 sha256 sha384 sha512 base64 route53 log4j utf8 ipv4 ipv6 http2 x509 ed25519 aes128 aes256 hs256 rs256
     es256 amd64 arm64 auth0 saml2 pkcs8 pkcs12 argon2 pbkdf2 sigv4 p256 p384",
);

/// How values start that say where a secret is kept, in their own case.
pub static POINTERS: Words = Words::new(
    "arn: projects/ /subscriptions/ alias/ ocid1. vault: ssm: secretsmanager: op:// sm:// file: env: ref+ s3:// gs://
     keybase: @Microsoft. <path: id= os.environ os.getenv process.env System.getenv ENV[ $env: $__ var. local. data. module. each.
     $request. method.request. $context. stageVariables. $. $$. $( ${{ {{ <% #{",
);

/// How the names of Kubernetes Secrets and the like end.
pub static SECRET_NAME_ENDINGS: Words = Words::new("-credentials -creds -auth -tls -cert");

/// How identifiers and public keys start that look random, in their own case.
pub static IDENTIFIER_PREFIXES: Words = Words::new(
    "arn: urn: mailto: projects/ /subscriptions/ /providers/ ocid1. sha1: sha256: sha512: SHA256: md5: sha256- sha384- sha512-
     h1: AROA AIDA ANPA AGPA AIPA Z0 Z1 AAAAB3Nza AAAAC3Nza AAAAE2Vj MIGfMA0G MIIBIjAN MIICIjAN MFkwEwYH age1 pk_live_
     pk_test_ price_ prod_ acct_ cus_ plan_ org- org_ asst_ ca-pub- 00g 00u 0oa vol0 kgDO kwDO",
);

/// A UUID after one of these is a key.
pub static KEY_LABELS: Words = Words::new("sdk- pat- api- key- token-");

/// The paths of these hosts are made of identifiers.
pub static IDENTIFIER_HOSTS: Words = Words::new(
    ".vault.azure.net management.azure.com docs.google.com drive.google.com www.googleapis.com github.com
     githubusercontent.com .okta.com login.microsoftonline.com notion.so atlassian.net cloudflarestorage.com",
);

/// With one of these in it, a URL may be all that a caller needs.
pub static CALLABLE_URLS: Words = Words::new("hook alert integration heartbeat hc-ping");

/// On a line with one of these, hexadecimal is a digest.
pub const DIGEST_CUES: &[&str] = &[
    "sha1",
    "sha2",
    "sha5",
    "shasum",
    "md5",
    "checksum",
    "_hash ",
    "digest",
    "commit",
    "checkout",
    "git ",
    "fingerprint",
    "thumbprint",
    "gpg",
    "apt-key",
    "keyserver",
];

/// Besides the names of secrets, a word that ends in one of these says that a line is about credentials.
pub static LOGIN_WORDS: Words = Words::new(
    "login logon signin identified authenticate community admin administrator root user username",
);
/// How the names of functions end that take a user and then a password.
pub static LOGIN_CALLS: Words =
    Words::new("login auth authenticate authentication credential credentials bind_s password");
/// Options that a user's name follows, in their own case.
pub static USER_OPTIONS: Words =
    Words::new("-u -U --user --username -user -username -User -Username");
/// Options and words of SQL that a host, a table or another name follows, in their own case.
pub static BEFORE_A_NAME: Words = Words::new(
    "-h -H -d -n -g -i -f -o -C -Name -NewName AS FROM JOIN INTO TABLE DATABASE SCHEMA USE ON",
);
/// On a line with one of these, the words are packages.
pub static INSTALLERS: Words =
    Words::new("install reinstall remove purge upgrade apk pip pip3 import");
/// Passwords that people choose without thinking, and that are nothing else.
pub static WEAK_PASSWORDS: Words = Words::new(
    "changeme changeit changethis letmein qwerty qwertyuiop iloveyou trustno supersecret topsecret
     verysecret mysecret mypassword mysecretpassword secretpassword strongpassword opensesame",
);
/// Software whose name is often followed by its version.
pub static PRODUCTS: Words = Words::new(
    "python java jdk jre openjdk corretto temurin zulu node nodejs ruby php perl dotnet netcore golang
     go gcc clang llvm postgres postgresql mysql mariadb mongo mongodb redis valkey memcached oracle
     sql mssql sqlserver sqlite aurora docdb neptune elasticsearch opensearch kafka spark hadoop scala
     tomcat jetty apache httpd nginx openssl linux amazonlinux ubuntu debian centos rhel rocky alma
     fedora suse sles alpine bionic focal jammy noble buster bullseye bookworm windows win office
     studio cuda psycopg urllib boto jinja tls ssl aes rsa sha utf latin iso rfc float int uint bigint
     varchar nvarchar datetime prime secp ffdhe modp dhgroup chacha poly cloud net",
);
/// What people number: the parts of a system, and the stages and tiers that it runs in.
pub static MACHINE_PARTS: Words = Words::new(
    "server srv node worker master slave replica primary secondary standby backend frontend upstream
     proxy gateway router switch broker agent runner instance machine vm web app api db database
     cache shard disk volume data backup archive log logs partition ethernet eth vlan vnet subnet
     network interface tunnel peer site rack datacenter service container pod job task step state
     rule statement stmt item option value column line level phase batch group team customer client
     project test prod production dev stage staging sandbox demo standard premium basic gen generation
     tier editor error code http percentile",
);
/// The kinds of Google's IAM members, which are spelled like `user:password@host`.
pub static MEMBER_KINDS: Words = Words::new("user group serviceaccount deleted mailto sip");

/// What well-known credentials start with, and the least number of characters that follow.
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
    ("sk.eyJ", 20),
    ("GR1348941", 16),
    // These go on in one case, as ids do, so their looks would not give them away.
    ("AGE-SECRET-KEY-", 40),
    ("SWMTKN-", 40),
    ("NRAK-", 24),
    ("PMAK-", 40),
    ("dop_v1_", 40),
    ("pul-", 40),
    ("rubygems_", 40),
    ("sbp_", 40),
    ("shpat_", 32),
    ("shpss_", 32),
    ("sqa_", 40),
    ("sqp_", 40),
    ("squ_", 40),
    ("xkeysib-", 40),
    ("$1$", 20),
    ("$2a$", 20),
    ("$2b$", 20),
    ("$2y$", 20),
    ("$5$", 20),
    ("$6$", 20),
    ("$apr1$", 20),
];

/// Programs, and the option of each that takes a password, in its own case.
pub const PASSWORD_OPTIONS: &[(&str, &str)] = &[
    ("sshpass", "-p"),
    ("login", "-p"),
    ("mongo", "-p"),
    ("mongosh", "-p"),
    ("mongodump", "-p"),
    ("mongorestore", "-p"),
    ("cqlsh", "-p"),
    ("useradd", "-p"),
    ("usermod", "-p"),
    ("rabbitmqadmin", "-p"),
    ("redis-cli", "-a"),
    ("sqlcmd", "-P"),
    ("bcp", "-P"),
    ("ipmitool", "-P"),
    ("zip", "-P"),
    ("unzip", "-P"),
    ("mosquitto_pub", "-P"),
    ("mosquitto_sub", "-P"),
    ("ldapsearch", "-w"),
    ("ldapadd", "-w"),
    ("ldapmodify", "-w"),
    ("ipa-client-install", "-w"),
    ("ssh-keygen", "-N"),
    ("slappasswd", "-s"),
    ("enc", "-k"),
];

/// Programs whose `-p` has the password joined to it.
pub static JOINED_PASSWORD_PROGRAMS: Words =
    Words::new("mysql mysqldump mysqladmin mariadb mariadb-dump 7z");

/// Words that a password follows, and how many words later, not counting options.
pub const PASSWORD_POSITIONS: &[(&str, usize)] = &[
    ("convertto-securestring", 1),
    ("add_user", 2),
    ("change_password", 2),
    ("wpa_passphrase", 2),
    ("htpasswd", 3),
    ("mosquitto_passwd", 3),
    ("vncpasswd", 1),
    ("rocommunity", 1),
    ("rwcommunity", 1),
    ("mysqli", 3),
    ("mysqli_connect", 3),
];

/// Programs, a word of each that a password follows, and how many words later, in their own case.
pub const PASSWORD_OPERANDS: &[(&str, &str, usize)] = &[
    ("redis-cli", "AUTH", 1),
    ("lftp", "-u", 2),
    ("schtasks", "/rp", 1),
    ("createUser", "MD5", 1),
    ("createUser", "SHA", 1),
    ("createUser", "AES", 1),
];

/// What takes a password from a pipe.
pub static PASSWORD_READERS: Words = Words::new(
    "chpasswd passwd smbpasswd vncpasswd kinit realm adcli cryptsetup --password-stdin --with-token",
);
