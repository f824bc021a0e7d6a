//! All that a unit's files say, so that an edit cannot change any of it unseen.

use crate::config::terragrunt::FileContext;
use crate::trace::evaluate::Evaluator;
use crate::trace::node::Trace;

impl<'s> Evaluator<'s> {
    /// All that a unit's files say besides `inputs`, each with words for it. It gives nothing if
    /// the stack is no unit, or one of its files cannot be read.
    pub fn unit_settings(&self) -> Option<Vec<(String, Trace<'s>)>> {
        let unit = FileContext::of_unit(self.config.unit_file.as_ref()?);

        let mut settings = Vec::new();
        for file in self.merged_files(&unit).ok()? {
            for argument in &file.body.attributes {
                if argument.name != "inputs" {
                    let name = format!("{} at {}", argument.name, self.config.place(argument.key));
                    settings.push((name, self.eval(&argument.value, &file.env)));
                }
            }
            for block in &file.body.blocks {
                let name = format!("{} at {}", block.kind, self.config.place(block.span));
                settings.push((name, self.body(block, &file.env)));
            }
        }
        Some(settings)
    }
}
