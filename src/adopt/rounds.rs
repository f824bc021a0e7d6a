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
use super::candidate::{CandidateSource, ImportCandidate};
use super::existing::ExistingCode;
use super::trial::{self, Trial};
use super::trial_plan::TrialPlan;
use super::work::Work;
use super::{answers, next_trial, outcome, output};
use crate::config::{Config, Flavour};
use crate::files;
use crate::model::Address;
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
    existing: ExistingCode,
    rules: &SecretRules,
) -> Result<Adoption> {
    let mut selected: Vec<&mut Adoptee> = adoptees
        .iter_mut()
        .filter(|adoptee| adoptee.fate == Fate::Selected)
        .collect();

    let mut work = Work::new(engine.schemas()?, existing);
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

fn candidate(adoptee: &Adoptee, work: &Work) -> Result<ImportCandidate> {
    let object = &adoptee.object;
    let import = (object.import.clone())
        .or_else(|| object.import_to_read.clone())
        .context("a selected object has no import id")?;
    let kind = Address::type_of(&adoptee.address);

    let schema = work.schemas.resource(kind);
    let mut candidate = ImportCandidate::new(
        kind,
        schema,
        CandidateSource::Listed,
        import,
        work.candidates.len(),
    );
    candidate.listed_as = adoptee.address.clone();
    candidate.listed_id = object.id.to_string();

    if !schema.is_known() {
        candidate.fail("no provider of this stack has its type. Add one, and run init");
    }
    if object.home.is_some() {
        candidate.source = CandidateSource::Declared;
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

            let trial = next_trial::for_plan(work);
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

    /// Repairs the code until it is valid. That asks no cloud, and one invalid block would cost all the others a plan.
    fn validate(&self, work: &mut Work) -> Result<()> {
        let has_code = work.candidates.iter().any(ImportCandidate::has_code);
        if !has_code || work.candidates.iter().any(ImportCandidate::is_suspect) {
            return Ok(());
        }

        for _ in 0..MOST_VALIDATIONS {
            let trial = next_trial::for_validation(work);
            let codes = work.codes();
            files::replace(&self.file.0, &trial.text())?;
            answers::take_validation(work, &trial, &self.engine.validate()?);

            // Twins only come and go, so their errors need no second look.
            if work.codes() == codes {
                break;
            }
        }
        Ok(())
    }

    /// Plans a trial and takes in the answer. Returns the errors that are about nothing in the trial.
    fn plan(&mut self, work: &mut Work, trial: &Trial) -> Result<String> {
        self.plans += 1;
        files::replace(&self.file.0, &trial.text())?;
        let options = self.options_for(trial);
        let options: Vec<&str> = options.iter().map(String::as_str).collect();
        let mut run = self.engine.plan(&options)?;

        let texts = run
            .inputs
            .as_ref()
            .map(|inputs| inputs.plans.decode())
            .transpose()?;
        let plans = texts.as_ref().map(Plans::read).transpose()?;
        let redactor = Redactor::for_engine(plans.as_ref(), &self.config, &[], self.rules);
        let plan = plans
            .as_ref()
            .map(|plans| TrialPlan::new(plans.main(), &redactor, self.rules));

        answers::take_plan(work, trial, plan.as_ref(), &run);

        run.errors.retain(|error| trial.blame(error).is_none());
        let others: Vec<String> = run.errors.iter().map(ToString::to_string).collect();
        Ok(others.join("\n"))
    }

    fn options_for(&self, trial: &Trial) -> Vec<String> {
        let mut options = Vec::new();

        if trial.has_bare_imports {
            // The generated code may hold secrets, so it goes to the engine's private folder and stays there.
            let generated = self
                .engine
                .scratch_file(&format!("generated-{}.tf", self.plans));
            options.push(format!("-generate-config-out={}", generated.display()));
        }
        if trial.is_serial {
            options.push("-parallelism=1".to_owned());
        }
        options
    }
}
