//! The gate over random histories in two environments, against a model of what people decided.
//!
//! `PROPTEST_CASES=2000 cargo test --test suite histories` goes further.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use crate::support::*;

const ENVIRONMENTS: [&str; 2] = ["dev", "prod"];
const RESOURCES: usize = 2;

/// One resource in one environment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Object {
    environment: &'static str,
    resource: usize,
}

impl Object {
    fn id(self) -> String {
        format!("{}-r{}", self.environment, self.resource)
    }
}

#[derive(Clone, Debug)]
enum Step {
    EditCode {
        resource: usize,
        size: u32,
    },
    Drift(Object, u32),
    Refresh(&'static str),
    Apply(&'static str),
    Record(&'static str),
    Say(Saying),
    /// Two branches say something each, and are merged.
    Merge(Saying, Saying),
}

#[derive(Clone, Debug)]
enum Saying {
    Decide(Object, &'static str),
    Withdraw(Object),
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Values {
    live: u32,
    planned: u32,
}

#[derive(Clone, Debug, PartialEq)]
struct Decided {
    decision: &'static str,
    note: String,
    on: Values,
    /// A later `record` saw its row gone.
    was_resolved: bool,
}

/// Where the two environments keep their decisions.
#[derive(Clone, Copy, PartialEq)]
enum Records {
    /// They are declared stacks.
    OneEach,
    Shared,
}

struct World {
    repository: Stack,
    records: Records,
    code: [u32; RESOURCES],
    state: BTreeMap<Object, u32>,
    live: BTreeMap<Object, u32>,
    /// What the record shows of each row, which is what a decision is made on.
    recorded: BTreeMap<Object, Values>,
    decided: BTreeMap<Object, Decided>,
    notes: usize,
    /// Most steps leave one environment as it was. The same files give the same verdict again.
    checked: BTreeSet<Check>,
}

/// One run of the gate: all that it reads, and the rows that it must fail.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Check {
    plans: Vec<String>,
    records: [String; 2],
    failing: Vec<String>,
}

fn objects_of(environment: &'static str) -> impl Iterator<Item = Object> {
    (0..RESOURCES).map(move |resource| Object {
        environment,
        resource,
    })
}

impl World {
    /// Every object starts with a hand edit, so that there is something to decide.
    fn new(records: Records) -> World {
        let all = || ENVIRONMENTS.into_iter().flat_map(objects_of);
        let mut world = World {
            repository: Stack::new(),
            records,
            code: [1; RESOURCES],
            state: all().map(|object| (object, 1)).collect(),
            live: all().map(|object| (object, 2)).collect(),
            recorded: BTreeMap::new(),
            decided: BTreeMap::new(),
            notes: 0,
            checked: BTreeSet::new(),
        };

        if records == Records::OneEach {
            world.repository.write(
                "tftriage.toml",
                "stack = [{ name = 'dev' }, { name = 'prod' }]",
            );
        }
        for environment in ENVIRONMENTS {
            world.record(environment).exits(0);
        }
        world
    }

    fn record_file(&self, environment: &str) -> String {
        match self.records {
            Records::OneEach => format!("triage.{environment}.tsv"),
            Records::Shared => "triage.tsv".to_owned(),
        }
    }

    fn read_records(&self) -> [String; 2] {
        ENVIRONMENTS.map(|name| self.repository.read(&self.record_file(name)))
    }

    fn write_records(&self, texts: &[String; 2]) {
        for (environment, text) in ENVIRONMENTS.iter().zip(texts) {
            self.repository.write(&self.record_file(environment), text);
        }
    }

    fn plan(&self, environment: &'static str) -> String {
        let mut changes = Vec::new();
        for object in objects_of(environment) {
            let values = |size| json!({"id": object.id(), "arn": format!("arn:{}", object.id()), "size": size});
            let change = resource(
                &format!("a.r{}", object.resource),
                values(self.live[&object]),
                values(self.code[object.resource]),
            );
            changes.push(change.state(values(self.state[&object])));
        }
        plan(&changes).to_string()
    }

    fn run(&self, environment: &'static str, line: &str) -> Ran {
        self.repository.write("plan.json", self.plan(environment));

        if self.records == Records::OneEach {
            self.repository
                .run(&format!("{line} --stack {environment}"))
        } else {
            self.repository.run(line)
        }
    }

    /// Nothing, where state, live and code agree.
    fn row(&self, object: Object) -> Option<Values> {
        let live = self.live[&object];
        let planned = self.code[object.resource];
        (live != planned || live != self.state[&object]).then_some(Values { live, planned })
    }

    fn record(&mut self, environment: &'static str) -> Ran {
        let ran = self.run(environment, "record plan.json");
        if ran.code != 0 {
            return ran;
        }

        for object in objects_of(environment) {
            match (self.row(object), self.decided.get_mut(&object)) {
                (Some(values), _) => drop(self.recorded.insert(object, values)),
                (None, Some(decided)) => decided.was_resolved = true,
                (None, None) => {}
            }
        }
        ran
    }

    fn say(&mut self, saying: &Saying) {
        match *saying {
            Saying::Withdraw(object) => {
                self.repository
                    .withdraw(&self.record_file(object.environment), &object.id());
                self.decided.remove(&object);
            }
            Saying::Decide(object, decision) => {
                self.notes += 1;
                let note = format!("note {}.", self.notes);
                let line = format!(
                    "decide --filter object:{} --overwrite --as {decision} --note '{note}'",
                    object.id()
                );

                // It is refused where the record has no open line for the object.
                if self.run(object.environment, &line).code == 0 {
                    let on = self.recorded[&object];
                    self.decided.insert(
                        object,
                        Decided {
                            decision,
                            note,
                            on,
                            was_resolved: false,
                        },
                    );
                }
            }
        }
    }

    fn merge(&mut self, ours: &Saying, theirs: &Saying) {
        let base_files = self.read_records();
        let base = self.decided.clone();
        self.say(ours);
        let our_files = self.read_records();
        let our_decisions = std::mem::replace(&mut self.decided, base.clone());
        self.write_records(&base_files);
        self.say(theirs);
        let their_files = self.read_records();

        let (Saying::Decide(object, _) | Saying::Withdraw(object)) = *ours;
        let we_changed_it = our_decisions.get(&object) != base.get(&object);
        let they_changed_it = self.decided.get(&object) != base.get(&object);
        let is_contested = we_changed_it
            && they_changed_it
            && our_decisions.get(&object) != self.decided.get(&object);
        let in_conflict = |at: usize| conflicted(&base_files[at], &our_files[at], &their_files[at]);
        self.write_records(&[in_conflict(0), in_conflict(1)]);

        if is_contested {
            self.record(object.environment)
                .exits(1)
                .says("only a person can settle");
            self.write_records(&their_files);
            return;
        }
        if we_changed_it {
            self.decided.remove(&object);
            self.decided.extend(
                our_decisions
                    .get(&object)
                    .map(|ours| (object, ours.clone())),
            );
        }
        for environment in ENVIRONMENTS {
            self.record(environment).exits(0);
        }
    }

    fn take(&mut self, step: &Step) {
        match step {
            Step::EditCode { resource, size } => self.code[*resource] = *size,
            Step::Drift(object, size) => drop(self.live.insert(*object, *size)),
            Step::Refresh(environment) | Step::Apply(environment) => {
                for object in objects_of(environment) {
                    if matches!(step, Step::Apply(_)) {
                        self.live.insert(object, self.code[object.resource]);
                    }
                    self.state.insert(object, self.live[&object]);
                }
            }
            Step::Record(environment) => drop(self.record(environment).exits(0)),
            Step::Say(saying) => self.say(saying),
            Step::Merge(ours, theirs) => self.merge(ours, theirs),
        }
    }

    /// Whether the object has a row that no standing acceptance covers.
    fn should_fail(&self, object: Object) -> bool {
        let Some(values) = self.row(object) else {
            return false;
        };
        let covers = |decided: &Decided| {
            decided.decision == "accept" && decided.on == values && !decided.was_resolved
        };
        !self.decided.get(&object).is_some_and(covers)
    }

    fn assert_notes_are_kept(&self) {
        for (object, decided) in &self.decided {
            let record = self.repository.read(&self.record_file(object.environment));
            assert!(record.contains(&decided.note), "{object:?} in:\n{record}");
        }
    }

    /// Declared stacks are checked in one run. With one record for both, each takes its own.
    fn assert_gate_agrees(&mut self) {
        if self.records == Records::OneEach {
            return self.assert_check_agrees(&ENVIRONMENTS);
        }
        for environment in ENVIRONMENTS {
            self.assert_check_agrees(&[environment]);
        }
    }

    fn assert_check_agrees(&mut self, environments: &[&'static str]) {
        let objects = environments.iter().copied().flat_map(objects_of);
        let failing = objects.filter(|object| self.should_fail(*object));
        let name = |object: Object| {
            if self.records == Records::OneEach {
                format!("{} a.r{}", object.environment, object.resource)
            } else {
                format!("a.r{}", object.resource)
            }
        };

        let check = Check {
            plans: environments.iter().map(|name| self.plan(name)).collect(),
            records: self.read_records(),
            failing: failing.map(name).collect(),
        };
        if !self.checked.insert(check.clone()) {
            return;
        }

        for (environment, plan) in environments.iter().zip(&check.plans) {
            self.repository
                .write(&format!("plans/{environment}/plan.json"), plan);
        }
        let (plans, names) = if self.records == Records::OneEach {
            ("plans".to_owned(), "stack address")
        } else {
            (format!("plans/{}/plan.json", environments[0]), "address")
        };
        let ran = self.repository.run(&format!("check {plans} --format tsv"));

        let exit = if check.failing.is_empty() { 0 } else { 2 };
        let mut failed = columns(&ran.exits(exit).rows(), names);
        failed.sort();
        assert_eq!(failed, check.failing, "in {environments:?}");
    }

    /// After each step, the gate fails exactly the rows that it should, and every note is in its file.
    fn live_through(mut self, steps: &[Step]) {
        for step in steps {
            self.take(step);
            self.assert_notes_are_kept();
            self.assert_gate_agrees();
        }
    }
}

fn environment() -> impl Strategy<Value = &'static str> {
    prop::sample::select(&ENVIRONMENTS[..])
}

fn object() -> impl Strategy<Value = Object> {
    (environment(), 0..RESOURCES).prop_map(|(environment, resource)| Object {
        environment,
        resource,
    })
}

fn saying() -> impl Strategy<Value = Saying> {
    let decision = prop::sample::select(&["accept", "accept", "accept", "revert", "code"][..]);
    prop_oneof![
        4 => (object(), decision).prop_map(|(object, decision)| Saying::Decide(object, decision)),
        1 => object().prop_map(Saying::Withdraw),
    ]
}

fn step() -> impl Strategy<Value = Step> {
    prop_oneof![
        1 => (0..RESOURCES, 1..4u32).prop_map(|(resource, size)| Step::EditCode { resource, size }),
        2 => (object(), 1..4u32).prop_map(|(object, size)| Step::Drift(object, size)),
        1 => environment().prop_map(Step::Refresh),
        1 => environment().prop_map(Step::Apply),
        3 => environment().prop_map(Step::Record),
        4 => saying().prop_map(Step::Say),
        2 => (saying(), saying()).prop_map(|(ours, theirs)| Step::Merge(ours, theirs)),
    ]
}

fn history() -> impl Strategy<Value = Vec<Step>> {
    prop::collection::vec(step(), 4..16)
}

// Two tests, so that they run side by side. Each has histories of its own.
proptest! {
    #![proptest_config(seeded(10))]

    #[test]
    fn with_a_record_each_the_gate_passes_what_was_accepted_and_nothing_else(steps in history()) {
        World::new(Records::OneEach).live_through(&steps);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(2028), ..seeded(10) })]

    #[test]
    fn with_one_record_the_gate_passes_what_was_accepted_and_nothing_else(steps in history()) {
        World::new(Records::Shared).live_through(&steps);
    }
}
