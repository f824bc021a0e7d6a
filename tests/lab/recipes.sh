# shellcheck shell=bash
# What the tests of docs/recipes.md share. It is sourced in the lab, in a folder that holds the
# recipe's files and a repository in infra/. $TT is the binary, and $LAB is this file's folder.

export HUB=$PWD/hub ORIGIN=$PWD/infra
export GIT_AUTHOR_NAME=A GIT_AUTHOR_EMAIL=a@example.com GIT_COMMITTER_NAME=A GIT_COMMITTER_EMAIL=a@example.com
export PATH=$HUB/bin:$PATH
mkdir -p "$HUB/bin"

# Someone else has quoted the marker, and the same bot has written of other things.
cat >"$HUB/github.json" <<'JSON'
{
  "comments": [
    {"id": 1, "user": {"login": "someone"}, "body": "<!-- tftriage -->\nmine", "edits": 0},
    {"id": 2, "user": {"login": "github-actions[bot]"}, "body": "coverage", "edits": 0}
  ],
  "issues": [
    {"number": 1, "user": {"login": "someone"}, "state": "open", "body": "<!-- tftriage -->\nmine", "edits": 0},
    {"number": 2, "user": {"login": "github-actions[bot]"}, "state": "open", "body": null, "edits": 0}
  ]
}
JSON

cat >"$HUB/bin/gh" <<'SCRIPT'
#!/bin/sh
exec python "$LAB/gh.py" "$@"
SCRIPT

# The lab has no network, so this hands over the binary that is under test.
cat >"$HUB/bin/cargo" <<'SCRIPT'
#!/bin/sh -e
test "$*" = "install --locked --git https://example.com/tftriage.git --rev 0123abc tftriage"
mkdir -p "$CARGO_HOME/bin"
ln -sf "$TT" "$CARGO_HOME/bin/tftriage"
SCRIPT
chmod +x "$HUB"/bin/*

# exits CODE COMMAND...
exits() {
  local want=$1 got=0
  shift
  "$@" || got=$?
  test "$got" = "$want"
}

# job NAME [EXPRESSION=VALUE...] runs a job of the recipe's workflow.
job() { python "$LAB/workflow.py" "$HUB/../recipe.yaml" "$@"; }

# by_hand FILE runs a recipe's shell block, as someone does who has just installed tftriage.
by_hand() {
  export CARGO_HOME=$HUB/cargo TFTRIAGE_REPOSITORY=https://example.com/tftriage.git TFTRIAGE_COMMIT=0123abc
  export PATH=$CARGO_HOME/bin:$PATH
  bash -e "$HUB/../$1"
}

# posted comments|issues FILTER tries a jq filter on what the recipe has posted. The rest must be untouched.
posted() {
  jq --exit-status ".$1 | (.[:2] | all(.edits == 0)) and (.[2:] | $2)" "$HUB/github.json" ||
    { cat "$HUB/github.json"; false; }
}

summary_says() { grep -F -- "$1" "$HUB/summary.md" || { cat "$HUB/summary.md"; false; }; }

commit() { git add --all && git commit --quiet --allow-empty --message change; }

# Commits the present branch, and merges it into main as GitHub does for a pull request.
push() {
  commit
  git update-ref refs/pull/merge "$(git commit-tree 'HEAD^{tree}' -p main -p HEAD -m merge)"
}

cd infra || exit
git init --quiet --initial-branch main
printf '%s\n' .terraform .terragrunt-cache >.gitignore
