//! Finding the commit that a pull request starts from.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use crate::files::git;
use crate::model::text;

/// The variables in which CI systems name a pull request's base. The first that is set counts.
const CI_VARIABLES: [&str; 8] = [
    "GITHUB_BASE_REF",
    // Where GitLab builds the result of the merge, the base of the diff is older than its parent.
    "CI_MERGE_REQUEST_TARGET_BRANCH_SHA",
    "CI_MERGE_REQUEST_DIFF_BASE_SHA",
    "CI_MERGE_REQUEST_TARGET_BRANCH_NAME",
    "BITBUCKET_PR_DESTINATION_BRANCH",
    "SYSTEM_PULLREQUEST_TARGETBRANCH",
    "BUILDKITE_PULL_REQUEST_BASE_BRANCH",
    "CHANGE_TARGET",
];

const WITHOUT_A_BASE: &str = "With --no-base, the check rests on the record alone.";

/// How the base was named.
pub struct BaseName {
    /// `--base`, or a variable.
    source: &'static str,
    name: String,
    /// What git may call it, the likeliest first.
    revisions: Vec<String>,
}

impl BaseName {
    pub fn given(name: &str) -> BaseName {
        BaseName {
            source: "--base",
            name: name.to_owned(),
            revisions: vec![name.to_owned(), format!("refs/remotes/origin/{name}")],
        }
    }

    /// The base that the CI system names, if any. A job's own branch of that name may be old, so the
    /// remote's goes first.
    pub fn from_ci() -> Option<BaseName> {
        CI_VARIABLES.into_iter().find_map(|source| {
            let value = std::env::var(source).ok()?;
            let name = value.trim_start_matches("refs/heads/");

            (!name.is_empty()).then(|| BaseName {
                source,
                name: name.to_owned(),
                revisions: vec![format!("refs/remotes/origin/{name}"), name.to_owned()],
            })
        })
    }
}

pub struct BaseCommit {
    /// The top of the work tree.
    pub top: PathBuf,
    pub id: String,
    /// What git calls the branch that the pull request goes into.
    pub branch: String,
    /// The files that this branch has changed since, from the top.
    pub newer_files: Vec<String>,
}

impl BaseCommit {
    /// The last commit that the checkout in `dir` has in common with the base.
    ///
    /// The base's own tip would not do. Say that main has gone on to apply `size = 2`, and the
    /// branch still says 1. Against the tip, going back to 1 would look like the branch's change.
    pub fn find(base: &BaseName, dir: &Path) -> Result<BaseCommit> {
        let named = format!("{} ({})", text::one_line(&base.name), base.source);
        let top = git::top_of(dir).with_context(|| {
            format!(
                "the base is {named}, but {} is in no git repository. {WITHOUT_A_BASE}",
                dir.display()
            )
        })?;
        let is_shallow = git::line(&top, &["rev-parse", "--is-shallow-repository"])
            .map_err(|error| anyhow::anyhow!("{error:#}. {WITHOUT_A_BASE}"))?
            == "true";

        let mut revisions = base.revisions.iter();
        let tip = revisions.find_map(|revision| Some((revision, commit_of(&top, revision)?)));
        if let Some((revision, tip)) = &tip
            && let Some(id) = common_commit(&top, tip)
        {
            let changes = ["diff-tree", "-z", "-r", "--name-only", &id, tip];
            return Ok(BaseCommit {
                newer_files: git::paths(&top, &changes).unwrap_or_default(),
                branch: text::one_line(revision.trim_start_matches("refs/remotes/")).into_owned(),
                top,
                id,
            });
        }

        let way_out = if is_shallow {
            format!(
                "this clone is shallow, and lacks the history back to the base, {named}. Clone all \
                 of it (fetch-depth: 0 in GitHub Actions, GIT_DEPTH: 0 in GitLab), or run: git fetch \
                 --unshallow origin '+refs/heads/*:refs/remotes/origin/*'"
            )
        } else if tip.is_some() {
            format!(
                "the checkout has no commit in common with the base, {named}. Name another with --base"
            )
        } else {
            format!(
                "this clone has no commit for the base, {named}. Fetch it, or name another with --base"
            )
        };
        bail!("{way_out}. {WITHOUT_A_BASE}")
    }

    /// The last commit or merge on the base's own branch that changed one of these files.
    ///
    /// Nothing, where that is the first commit that the clone has, since it shows no change.
    pub fn last_change_of(&self, paths: Vec<String>) -> Option<String> {
        if paths.is_empty() {
            return None;
        }

        let pathspecs = Vec::from_iter(paths.iter().map(|path| format!(":(literal){path}")));
        let mut arguments = vec!["rev-list", "-1", "--first-parent", &self.id, "--"];
        arguments.extend(pathspecs.iter().map(String::as_str));

        let id = git::line(&self.top, &arguments)
            .ok()
            .filter(|id| !id.is_empty())?;
        let has_parent = commit_of(&self.top, &format!("{id}^")).is_some();
        has_parent.then_some(id)
    }
}

fn commit_of(top: &Path, revision: &str) -> Option<String> {
    if revision.starts_with('-') {
        return None;
    }
    let commit = format!("{revision}^{{commit}}");
    git::line(top, &["rev-parse", "--verify", "--quiet", &commit]).ok()
}

fn common_commit(top: &Path, tip: &str) -> Option<String> {
    if let Ok(id) = git::line(top, &["merge-base", "HEAD", tip]) {
        return Some(id);
    }

    // A shallow clone hides a commit's parents from `merge-base`, but the commit still names them.
    let head = git::line(top, &["cat-file", "commit", "HEAD"]).ok()?;
    let mut headers = head.lines().take_while(|line| !line.is_empty());
    let is_parent = headers.any(|line| line.strip_prefix("parent ") == Some(tip));
    is_parent.then(|| tip.to_owned())
}
