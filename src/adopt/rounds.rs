//! The loop of validate, plan and repair.
//!
//! One plan does three things at once, so a whole account takes few:
//!
//! ```text
//! plan   reads                                    tries
//! 1      the listed objects, a bucket's parts
//! 2      a role's attachments, a group's rules    what plan 1 read, and twins for its defaults
//! 3                                               that without its defaults, and what plan 2 read
//! ```

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use super::adoptee::{Adoptee, Fate};
use super::candidate::{Candidate, Source};
use super::reading::Reading;
use super::surroundings::Surroundings;
use super::trial::{self, Trial};
use super::work::Work;
use super::{outcome, output};
use crate::config::{Config, Flavour};
use crate::files;
use crate::plan::Plans;
use crate::secrets::{Redactor, SecretRules};
use crate::terraform::Engine;

const MOST_PLANS: usize = 12;
/// Before each plan. A provider may report one fault of an object at a time.
const MOST_VALIDATIONS: usize = 6;

/// What one run of `adopt` did.
#[derive(Default)]
pub struct Adoption {
    /// The new files, that of the import blocks first.
    pub files: Vec<PathBuf>,
    pub plans: usize,
}

/// Writes code for the selected objects into new files, and gives each its fate.
pub fn adopt(
    engine: &Engine,
    adoptees: &mut [Adoptee],
    surroundings: Surroundings,
    rules: &SecretRules,
) -> Result<Adoption> {
    let mut selected: Vec<&mut Adoptee> = adoptees
        .iter_mut()
        .filter(|adoptee| adoptee.fate == Fate::Selected)
        .collect();

    let mut work = Work::new(engine.schemas()?, surroundings);
    for adoptee in &selected {
        let candidate = candidate(adoptee, &work)?;
        work.candidates.push(candidate);
    }

    let mut rounds = Rounds {
        engine,
        rules,
        config: Config::load_as_planned(&engine.dir, Flavour::Either, None),
        file: TrialFile::claim(engine.dir.join(trial::FILE))?,
        plans: 0,
    };
    rounds.run(&mut work)?;
    let plans = rounds.plans;
    drop(rounds);

    outcome::tell(&work, &mut selected);
    outcome::tell_of_listed_parts(&work, adoptees);
    let files = output::save(&engine.dir, &work.candidates)?;
    Ok(Adoption { files, plans })
}

fn candidate(adoptee: &Adoptee, work: &Work) -> Result<Candidate> {
    let object = &adoptee.object;
    let import = (object.import.clone())
        .or_else(|| object.import_to_read.clone())
        .context("a selected object has no import id")?;
    let kind = crate::model::Address::type_of(&adoptee.address);

    let (schema, number) = (work.schemas.resource(kind), work.candidates.len());
    let mut candidate = Candidate::new(kind, schema, Source::Listed, import, number);
    candidate.listed_as = adoptee.address.clone();

    if !schema.is_known() {
        candidate.fail("no provider of this stack has its type. Add one, and run init");
    }
    if object.home.is_some() {
        candidate.source = Source::Declared;
        candidate.address = adoptee.address.clone();
    }
    Ok(candidate)
}

/// The file that the engine finds the trial in. It goes again, whatever happens.
struct TrialFile(PathBuf);

impl TrialFile {
    fn claim(path: PathBuf) -> Result<TrialFile> {
        ensure!(
            std::fs::File::create_new(&path).is_ok(),
            "cannot create {}. If it is left from an adopt that was killed, delete it.",
            path.display()
        );
        Ok(TrialFile(path))
    }
}

impl Drop for TrialFile {
    fn drop(&mut self) {
        let _ = std::fs::remove_file(&self.0);
    }
}

struct Rounds<'r> {
    engine: &'r Engine,
    rules: &'r SecretRules,
    /// The user's own code.
    config: Config,
    file: TrialFile,
    plans: usize,
}

impl Rounds<'_> {
    fn run(&mut self, work: &mut Work) -> Result<()> {
        let mut errors = String::new();
        let mut last_text = String::new();
        work.update();

        while !work.is_done() {
            self.validate(work)?;
            if work.is_done() {
                break;
            }

            let trial = work.next_trial();
            let text = trial.text();
            if text == last_text {
                work.give_up(format!("the plan does not import it. {errors}").trim());
            } else if self.plans == MOST_PLANS {
                work.give_up(&format!(
                    "it did not plan cleanly within {MOST_PLANS} plans"
                ));
            } else {
                errors = self.plan(work, &trial)?;
                last_text = text;
            }
        }
        Ok(())
    }

    /// Validation asks no cloud, and one invalid block would cost all the others a plan.
    fn validate(&self, work: &mut Work) -> Result<()> {
        let has_code = work.candidates.iter().any(Candidate::has_code);
        if !has_code || work.candidates.iter().any(Candidate::is_suspect) {
            return Ok(());
        }

        for _ in 0..MOST_VALIDATIONS {
            let (trial, codes) = (work.trial(false), work.codes());
            files::replace(&self.file.0, &trial.text())?;
            work.take_validation(&trial, &self.engine.validate()?);

            // Twins only come and go, so their errors need no second look.
            if work.codes() == codes {
                break;
            }
        }
        Ok(())
    }

    /// Returns the errors that are about nothing in the trial.
    fn plan(&mut self, work: &mut Work, trial: &Trial) -> Result<String> {
        self.plans += 1;
        files::replace(&self.file.0, &trial.text())?;

        // The generated code may hold secrets, so it goes to the engine's private folder and stays there.
        let generated = self
            .engine
            .scratch_file(&format!("generated-{}.tf", self.plans));
        let option = format!("-generate-config-out={}", generated.display());
        let mut options = Vec::new();
        if trial.has_bare_imports {
            options.push(&*option);
        }
        if trial.is_serial {
            options.push("-parallelism=1");
        }
        let mut run = self.engine.plan(&options)?;

        let texts = run
            .inputs
            .as_ref()
            .map(|inputs| inputs.plans.decode())
            .transpose()?;
        let plans = texts.as_ref().map(Plans::read).transpose()?;
        let redactor = Redactor::for_engine(plans.as_ref(), &self.config, &[], self.rules);
        let reading = plans
            .as_ref()
            .map(|plans| Reading::new(plans.main(), &redactor, self.rules));

        work.take_plan(trial, reading.as_ref(), &run);

        run.errors.retain(|error| trial.blame(error).is_none());
        let others: Vec<String> = run.errors.iter().map(ToString::to_string).collect();
        Ok(others.join("\n"))
    }
}
