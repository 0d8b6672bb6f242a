#!/usr/bin/env bash
# Installs the tool into FOLDER/bin as `cargo install --git` does for a user, for tests/command-line.spec.js.
# The repository is a new one, so that it holds the changes that are not committed yet, as dist/ does.
set -euo pipefail
mkdir -p "${1:?usage: tools/install-from-git.sh FOLDER}"
folder=$(cd "$1" && pwd)
repository=$folder/repository
cd "$(dirname "$0")/.."

mkdir -p "$repository"
rm -rf "$repository/crates"
cp -R Cargo.toml Cargo.lock crates "$repository"
git -C "$repository" init --quiet
git -C "$repository" add --all
git -C "$repository" -c user.name=Profscope -c user.email= -c commit.gpgsign=false \
  commit --quiet --allow-empty --message "The working tree"
# Cargo takes crates that it has built from an earlier commit of this repository for current.
rm -rf "$folder/build"
cargo install --quiet --debug --locked --force --git "file://$repository" --root "$folder" --target-dir "$folder/build" profscope
