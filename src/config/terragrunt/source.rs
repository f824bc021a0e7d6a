//! The `source` of a unit, as Terragrunt reads it.

use crate::functions;

/// Hosts whose repositories may be named without a scheme, as in `github.com/acme/modules`.
const GIT_HOSTS: [&str; 3] = ["github.com/", "gitlab.com/", "bitbucket.org/"];

/// Where a unit's code comes from. What is left of `//` is copied whole, and the engine runs in the
/// subfolder to its right.
#[derive(Debug, PartialEq, Eq)]
pub enum UnitSource {
    Local { top: String, subfolder: String },
    Remote(RemoteSource),
}

#[derive(Debug, PartialEq, Eq)]
pub struct RemoteSource {
    /// The whole URL, less the subfolder and the query. It may hold a password, so it is never
    /// printed.
    pub url: String,
    pub subfolder: String,
    /// The query, sorted and escaped. It holds the ref or the version.
    pub query: String,
}

impl UnitSource {
    /// Reads a `source`. `git@github.com:acme/modules.git//vpc?ref=v1` is the subfolder `vpc` of
    /// `git::ssh://git@github.com/acme/modules.git`, with the query `ref=v1`.
    pub fn parse(written: &str) -> UnitSource {
        let (address, query) = written.split_once('?').unwrap_or((written, ""));
        let address = address.strip_prefix("file://").unwrap_or(address);

        let after_scheme = address.find("://").map_or(0, |colon| colon + "://".len());
        let (top, subfolder) = match address[after_scheme..].find("//") {
            Some(slashes) => address.split_at(after_scheme + slashes),
            None => (address, ""),
        };

        let (url, inner) = match expand(top) {
            Some(expanded) => expanded,
            None if after_scheme > 0 || top.contains("::") => (top.to_owned(), ""),
            None => {
                return UnitSource::Local {
                    top: top.to_owned(),
                    subfolder: subfolder.trim_matches('/').to_owned(),
                };
            }
        };
        UnitSource::Remote(RemoteSource {
            url,
            subfolder: format!("{inner}{subfolder}").trim_matches('/').to_owned(),
            query: canonical_query(query),
        })
    }
}

/// The URL that a short form stands for, and any folders after the repository's name.
fn expand(top: &str) -> Option<(String, &str)> {
    let address = top.strip_prefix("git::").unwrap_or(top);
    if let Some(rest) = address.strip_prefix("git@") {
        let (host, path) = rest.split_once(':')?;
        let path = path.trim_start_matches('/');
        return Some((format!("git::ssh://git@{host}/{path}"), ""));
    }

    // After `git::`, a scheme is taken at its word.
    let address = match top.split_once("://") {
        Some(("http" | "https", rest)) => rest,
        _ => address,
    };
    let host = GIT_HOSTS.iter().find(|host| address.starts_with(**host))?;

    let mut parts = address[host.len()..].splitn(3, '/');
    let owner = parts.next()?;
    let repository = parts.next()?.trim_end_matches(".git");
    let url = format!("git::https://{host}{owner}/{repository}.git");
    Some((url, parts.next().unwrap_or_default()))
}

/// A URL's query as Go writes it after parsing it: sorted by key, and escaped afresh.
fn canonical_query(query: &str) -> String {
    let mut pairs: Vec<(&str, &str)> = query
        .split_terminator('&')
        .map(|pair| pair.split_once('=').unwrap_or((pair, "")))
        .collect();
    pairs.sort_by_key(|(key, _)| *key);

    let pairs = pairs.iter();
    let pairs = pairs.map(|(key, value)| format!("{}={}", escape_again(key), escape_again(value)));
    pairs.collect::<Vec<_>>().join("&")
}

fn escape_again(written: &str) -> String {
    let spaced = written.replace('+', " ");
    functions::urlencode(&percent_encoding::percent_decode_str(&spaced).decode_utf8_lossy())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_forms_are_spelled_out() {
        let https = "git::https://github.com/acme/modules.git";
        let ssh = "git::ssh://git@github.com/acme/modules.git";

        for (written, url, subfolder, query) in [
            (
                "github.com/acme/modules//vpc?ref=v1",
                https,
                "vpc",
                "ref=v1",
            ),
            ("https://github.com/acme/modules.git/a/b", https, "a/b", ""),
            (
                "git::https://github.com/acme/modules.git//.?ref=a/b&depth=1",
                https,
                ".",
                "depth=1&ref=a%2Fb",
            ),
            (
                "git@github.com:acme/modules.git//vpc?ref=v1",
                ssh,
                "vpc",
                "ref=v1",
            ),
            ("git::git@github.com:acme/modules.git", ssh, "", ""),
            (
                "tfr:///acme/vpc/aws//modules/a?version=1.0",
                "tfr:///acme/vpc/aws",
                "modules/a",
                "version=1.0",
            ),
        ] {
            let remote = RemoteSource {
                url: url.to_owned(),
                subfolder: subfolder.to_owned(),
                query: query.to_owned(),
            };
            assert_eq!(UnitSource::parse(written), UnitSource::Remote(remote));
        }
    }
}
