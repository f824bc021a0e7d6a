//! Which environment of the code is evaluated, and so where its root variables get their values.

use crate::hcl::syntax::Body;
use crate::model::Value;

/// One environment of the code.
#[derive(Clone)]
pub enum Scenario<'s> {
    /// The one that was planned, with the plan's `variables`.
    Planned(&'s Value<'s>),
    /// Another one, of which there is no plan.
    Other {
        layers: Vec<Layer<'s>>,
        workspace: Option<String>,
    },
}

/// One source of values for root variables. Lists of them have the weakest first.
#[derive(Clone)]
pub enum Layer<'s> {
    VariableFile(&'s Body),
    /// Terragrunt's `inputs`.
    Inputs,
    /// These variables are set where no edit reaches, as by `-var`.
    Outside(Vec<&'s str>),
    /// One variable has this text, where no edit reaches.
    Given(&'s str, String),
    /// A variable file that is not at hand, and may set any variable or none.
    Unread,
}
