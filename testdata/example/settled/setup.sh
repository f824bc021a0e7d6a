# lab: --aws
# The same objects as in ../imported, under the code and the record that docs/guide.md ends with.
bash -e "$CASE/../imported/setup.sh"
