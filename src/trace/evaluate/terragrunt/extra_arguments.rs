//! What a unit's `extra_arguments` blocks add to a plan: variable files, `-var` and the
//! environment.

use std::path::Path;

use super::files::FileInContext;
use crate::config::Environment;
use crate::config::terragrunt::Unit;
use crate::hcl::syntax::Block;
use crate::trace::evaluate::Evaluator;
use crate::trace::node::Node;

impl<'s> Evaluator<'s> {
    /// Fills in the `extra` of the unit in `dir`, and says there if some of it is not known.
    pub(super) fn add_extra_arguments(
        &self,
        files: &[FileInContext<'s>],
        dir: &Path,
        unit: &mut Unit,
    ) {
        for (file, block) in blocks_that_count(files) {
            let arguments = self.arguments_of(&block.body, &file.env);
            if add_block(&arguments, dir, &mut unit.extra).is_none() {
                unit.has_unknown_arguments = true;
            }
        }
    }
}

/// The `extra_arguments` blocks, each with its file. One replaces an earlier one of the same label.
fn blocks_that_count<'f, 's>(
    files: &'f [FileInContext<'s>],
) -> Vec<(&'f FileInContext<'s>, &'s Block)> {
    let mut blocks: Vec<(&FileInContext, &Block)> = Vec::new();

    for file in files {
        let terraform = file.terraform_blocks();
        for block in terraform.flat_map(|body| body.blocks_named("extra_arguments")) {
            let same_label = blocks
                .iter_mut()
                .find(|(_, earlier)| earlier.labels == block.labels);
            match same_label {
                Some(earlier) => *earlier = (file, block),
                None => blocks.push((file, block)),
            }
        }
    }
    blocks
}

/// Adds what one block gives to a plan. It gives nothing if some of that is not known.
fn add_block(block: &Node, dir: &Path, extra: &mut Environment) -> Option<()> {
    let commands = block.member("commands")?;
    if !commands
        .children()
        .any(|command| command.text() == Some("plan"))
    {
        // A command that is not known may be `plan`.
        return commands.value().map(drop);
    }

    let env_vars = block.member("env_vars").and_then(|map| map.members());
    for (name, value) in env_vars.into_iter().flatten() {
        if let Some(value) = value.text() {
            extra.env.insert(name.to_string(), value.to_owned());
        }
    }

    add_options(texts(block, "arguments")?, extra)?;
    for path in texts(block, "required_var_files")? {
        extra.var_files.push(path.into());
    }
    for path in texts(block, "optional_var_files")? {
        if dir.join(path).exists() {
            extra.var_files.push(path.into());
        }
    }
    Some(())
}

/// Adds each `-var-file` and `-var`, whose value follows an `=` or is the next argument.
fn add_options(arguments: Vec<&str>, extra: &mut Environment) -> Option<()> {
    let mut arguments = arguments.into_iter();

    while let Some(argument) = arguments.next() {
        let (option, attached) = match argument.split_once('=') {
            Some((option, value)) => (option, Some(value)),
            None => (argument, None),
        };
        let mut value = || attached.or_else(|| arguments.next());

        match option.trim_start_matches('-') {
            "var-file" => extra.var_files.push(value()?.into()),
            "var" => extra.var_names.push(value()?.split_once('=')?.0.to_owned()),
            _ => {}
        }
    }
    Some(())
}

/// The strings of a list that the block may leave out, if they are all known.
fn texts<'n>(block: &'n Node, name: &str) -> Option<Vec<&'n str>> {
    let Some(list) = block.member(name) else {
        return Some(Vec::new());
    };
    let elements = list.elements()?.iter();
    elements.map(|element| element.text()).collect()
}
