//! What a row means, for a colleague who has not read the manual.

use crate::triage::{Diagnosis, Impact, Reason, Row};

/// Why the row exists, and what apply does about it.
pub fn of_reason(reason: Reason, impact: Impact) -> &'static str {
    use Reason::*;

    if impact == Impact::Replace
        && let Some(sentence) = of_forced_replacement(reason)
    {
        return sentence;
    }

    match reason {
        Differs => "The code and the live resource disagree. Apply would write the code's value.",
        Omitted => "The live resource has something that the code lacks. Apply would remove it.",
        Respelled => "The code spells the live value another way, so the plan shows a change.",
        AlsoDrifted => {
            "Someone changed the value outside Terraform, and the code gives yet another one. \
             Apply would write the code's."
        }
        NotInState => "The code has a resource that the state lacks. Apply would create it.",
        NotInCode if impact.destroys() => {
            "The resource is no longer in the code. Apply would destroy it."
        }
        NotInCode => "The code no longer reads this, so it leaves the state.",

        Edited => "Someone changed the value outside Terraform. Apply would change it back.",
        Deleted if impact == Impact::Create => {
            "Someone deleted the resource outside Terraform. Apply would create it again."
        }
        Deleted => "Someone deleted the resource outside Terraform.",
        StateStale => "The value changed outside Terraform. Apply would leave it as it is.",
        Ignored => "The value changed outside Terraform, and ignore_changes keeps apply off it.",
        Noise => "The service updates this value by itself. Nobody edited it.",

        Overwrites => {
            "The code sets no value, so the provider's default would replace the live one."
        }
        Fills => "Neither the code nor the live resource has a value. Apply would set the default.",
        DefaultTags => "The provider's default tags differ from the live ones.",
        Empty => "The code sets no value, so one kind of empty value would replace another.",

        Upstream => "The value comes from something that changes, and is known only after apply.",
        Replaced => "The resource is replaced, so the value is known only after apply.",
        Recomputed => "The provider works the value out again whenever the resource is updated.",

        Tainted => "The resource is marked as tainted. Apply would replace it.",
        ReplaceTriggered => {
            "Something that replace_triggered_by names changes, which forces a replacement."
        }
        ReplaceRequested => "The plan was made with -replace. Apply would replace the resource.",
        Deposed => "A replacement failed and left the old object behind. Apply would destroy it.",
        Import => "An import block brings an existing object into the state.",
        Move => "The resource gets a new address in the state. The object stays as it is.",
        Forget => "Terraform stops managing the resource. The object stays as it is.",
        DeferredRead => "The data source can be read only during apply.",
        Output => "An output changes.",
        Sensitivity => "The value stays. Only whether it is marked as sensitive changes.",
        Deferred => "Terraform put off planning the resource until after this apply.",
        Action => "Apply would invoke an action.",
        Unexplained => "Terraform plans a change, but no value in the plan shows why.",
    }
}

/// For a value that the provider cannot change in place.
fn of_forced_replacement(reason: Reason) -> Option<&'static str> {
    use Reason::*;

    Some(match reason {
        Differs => "The code and the live resource disagree on a value that forces a replacement.",
        Omitted => {
            "The live resource has something that the code lacks, which forces a replacement."
        }
        Respelled => "The code spells the live value another way, and that forces a replacement.",
        Edited => {
            "Someone changed the value outside Terraform, and changing it back forces a replacement."
        }
        AlsoDrifted => {
            "Someone changed the value outside Terraform, and the code gives yet another one, \
             which forces a replacement."
        }
        Overwrites | Fills | Empty => {
            "The code sets no value, and the provider's default forces a replacement."
        }
        Upstream => "The value comes from something that changes, and that forces a replacement.",
        _ => return None,
    })
}

/// For several rows with one diagnosis, each of which then has its own particulars.
pub fn of_diagnosis(diagnosis: Diagnosis) -> &'static str {
    use Diagnosis::*;

    match diagnosis {
        Renamed => "The code seems to have given these new addresses. Apply would recreate them.",
        UnseenEdit => "Someone wrote to these objects, and no attribute shows what changed.",
        WrongArgument => "The code gives these values in other arguments than live has them in.",
        Autoscaled => "The platform scales these values by itself. Apply would set them back.",
        Deployed => "Other versions were deployed outside Terraform. Apply would undo that.",
        FloatingVersion => "The code leaves these versions open, and the API reports fixed ones.",
        WhoRunsIt => "These values depend on who runs Terraform, or on which machine.",
        DependsOn => "A depends_on puts off reading data sources until apply.",
        KnownCause => "These values are known to differ for reasons of the platform's.",
        Shifted => "An element came or went in a list, and count moved all those after it.",
        ImportedAndDestroyed => "Apply would DESTROY objects that it imports at other addresses.",
        TwoOwners => "Two resources manage the same setting, and each undoes the other.",
        Mirror => "These values only report what other resources of the stack manage.",
        ChangesEveryRun => "These values come from a function that gives another on every run.",
        LatestLookup => "These values come from a lookup of the latest, which has a new answer.",
        NotImported => "An import does not put these values into the state.",
        ProviderUpgrade => "A newer provider reports values that the older one did not.",
        PlatformUpgrade => "The platform upgraded these versions by itself.",
        PlatformTag => "The platform added tags or labels of its own.",
        Counter => "These counters and clocks move by themselves.",
        TwoNames => "The code and the API name the same things in two ways.",
        ExistsAlready => "Apply would create objects that are there already.",
    }
}

/// For a row that the author of a pull request meant, where [`of_reason`] would find fault with it.
pub fn of_intended_change(row: &Row) -> Option<&'static str> {
    if row.attribute.is_whole_resource() {
        return match row.reason {
            Reason::NotInState => Some("This change adds a resource."),
            Reason::NotInCode if row.impact.destroys() => {
                Some("This change takes a resource out of the code. Apply would destroy it.")
            }
            _ => None,
        };
    }

    match row.impact {
        Impact::Replace => Some("This change alters a value that forces a replacement."),
        Impact::Update => Some("This change updates a resource in place."),
        _ => None,
    }
}

pub const EDIT_LOST_TO_AN_UNKNOWN: &str =
    "Someone changed the value outside Terraform. Apply would write one that is not known yet.";

pub const DESTROYED_IMPORT: &str =
    "THE OBJECT THAT IS BEING IMPORTED WOULD BE DESTROYED, with all that it holds.";

pub const ACCEPT_DOES_NOT_PROTECT: &str = "accept does not protect a value from apply: to keep it, put it in the code or in ignore_changes";

/// A phrase as a sentence. A first word that may be a name from the code keeps its spelling.
pub fn from_phrase(phrase: &str) -> String {
    let first_word = phrase
        .split([' ', ',', ':', '\''])
        .next()
        .unwrap_or_default();
    let mut sentence = phrase.to_owned();

    if !first_word.is_empty() && first_word.bytes().all(|byte| byte.is_ascii_lowercase()) {
        sentence[..1].make_ascii_uppercase();
    }
    if !sentence.ends_with(['.', '!']) {
        sentence.push('.');
    }
    sentence
}

#[cfg(test)]
mod tests {
    use super::from_phrase;

    #[test]
    fn a_phrase_becomes_a_sentence_without_respelling_a_name() {
        assert_eq!(from_phrase("it was renamed"), "It was renamed.");
        assert_eq!(from_phrase("aws_vpc.a owns it"), "aws_vpc.a owns it.");
        assert_eq!(from_phrase("été"), "été.");
    }
}
