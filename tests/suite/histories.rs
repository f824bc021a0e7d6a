//! The gate over random histories in two environments, against a model of what people decided.
//!
//! `PROPTEST_CASES=2000 cargo test --test suite histories` goes further.

use std::collections::BTreeMap;

use proptest::prelude::*;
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

struct World {
    repository: Stack,
    is_declared: bool,
    code: [u32; RESOURCES],
    state: BTreeMap<Object, u32>,
    live: BTreeMap<Object, u32>,
    /// What the record shows of each row, which is what a decision is made on.
    recorded: BTreeMap<Object, Values>,
    decided: BTreeMap<Object, Decided>,
    notes: usize,
}

fn objects_of(environment: &'static str) -> impl Iterator<Item = Object> {
    (0..RESOURCES).map(move |resource| Object {
        environment,
        resource,
    })
}

impl World {
    /// Every object starts with a hand edit, so that there is something to decide.
    fn new(is_declared: bool) -> World {
        let all = || ENVIRONMENTS.into_iter().flat_map(objects_of);
        let mut world = World {
            repository: Stack::new(),
            is_declared,
            code: [1; RESOURCES],
            state: all().map(|object| (object, 1)).collect(),
            live: all().map(|object| (object, 2)).collect(),
            recorded: BTreeMap::new(),
            decided: BTreeMap::new(),
            notes: 0,
        };

        if is_declared {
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
        match self.is_declared {
            true => format!("triage.{environment}.tsv"),
            false => "triage.tsv".to_owned(),
        }
    }

    fn run(&self, environment: &'static str, line: &str) -> Ran {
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

        let stack = if self.is_declared {
            format!("--stack {environment}")
        } else {
            String::new()
        };
        self.repository
            .plan(&changes)
            .run(&format!("{line} {stack}"))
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
        let read = |world: &World| {
            ENVIRONMENTS.map(|name| world.repository.read(&world.record_file(name)))
        };
        let write = |world: &World, texts: &[String; 2]| {
            for (environment, text) in ENVIRONMENTS.iter().zip(texts) {
                world
                    .repository
                    .write(&world.record_file(environment), text);
            }
        };

        let base_files = read(self);
        let base = self.decided.clone();
        self.say(ours);
        let our_files = read(self);
        let our_decisions = std::mem::replace(&mut self.decided, base.clone());
        write(self, &base_files);
        self.say(theirs);
        let their_files = read(self);

        let (Saying::Decide(object, _) | Saying::Withdraw(object)) = *ours;
        let we_changed_it = our_decisions.get(&object) != base.get(&object);
        let they_changed_it = self.decided.get(&object) != base.get(&object);
        let is_contested = we_changed_it
            && they_changed_it
            && our_decisions.get(&object) != self.decided.get(&object);
        write(
            self,
            &[0, 1].map(|at| conflicted(&base_files[at], &our_files[at], &their_files[at])),
        );

        if is_contested {
            self.record(object.environment)
                .exits(1)
                .says("only a person can settle");
            write(self, &their_files);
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

    /// The gate fails exactly the rows that no standing acceptance covers, and every note is in its file.
    fn assert_gate_agrees(&self, environment: &'static str) {
        let mut expected = Vec::new();
        for object in objects_of(environment) {
            let decided = self.decided.get(&object);
            let covers = |values| {
                decided.is_some_and(|it| {
                    it.decision == "accept" && it.on == values && !it.was_resolved
                })
            };
            if self.row(object).is_some_and(|values| !covers(values)) {
                expected.push(format!("a.r{}", object.resource));
            }
            if let Some(decided) = decided {
                assert!(
                    self.repository
                        .read(&self.record_file(environment))
                        .contains(&decided.note)
                );
            }
        }

        let ran = self.run(environment, "check plan.json --format tsv");
        let mut failing = columns(
            &ran.exits(if expected.is_empty() { 0 } else { 2 }).rows(),
            "address",
        );
        failing.sort();
        assert_eq!(failing, expected, "in {environment}");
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

proptest! {
    #![proptest_config(seeded(20))]

    #[test]
    fn the_gate_passes_what_was_accepted_and_nothing_else(
        is_declared: bool,
        steps in prop::collection::vec(step(), 4..16),
    ) {
        let mut world = World::new(is_declared);

        for step in &steps {
            world.take(step);
            for environment in ENVIRONMENTS {
                world.assert_gate_agrees(environment);
            }
        }
    }
}
