//! The rule of `fix`: an edit gives the live value, and changes no other value of any resource in any environment.
//!
//! Stacks are drawn at random. What their code gives, before and after, is worked out here from the files' text and
//! without tftriage's evaluator.

use std::cell::Cell;
use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::TestRunner;
use serde_json::json;

use crate::support::*;

const WORDS: [&str; 4] = ["a", "b", "c", ""];
const SOURCES: [&str; 8] = [
    "local.l0", "local.l1", "var.v0", "var.v1", "\"a\"", "\"b\"", "\"c\"", "\"\"",
];

/// What a call gives its module.
struct Inputs {
    first: String,
    second: String,
    flag: bool,
}

/// A way in which a module uses its inputs: the resource's body, and its `x` if it has an instance.
type Usage = (&'static str, fn(&Inputs) -> Option<String>);

const USAGES: [Usage; 7] = [
    ("x = var.first", |given| Some(given.first.clone())),
    ("x = \"${var.second}-x\"", |given| {
        Some(format!("{}-x", given.second))
    }),
    ("x = coalesce(var.second, var.first, \"d\")", |given| {
        let options = [&given.second, &given.first, "d"];
        options
            .into_iter()
            .find(|option| !option.is_empty())
            .map(str::to_owned)
    }),
    ("x = var.flag ? var.first : \"off\"", |given| {
        Some(if given.flag {
            given.first.clone()
        } else {
            "off".to_owned()
        })
    }),
    (
        "x = var.first == var.second ? \"same\" : \"other\"",
        |given| {
            Some(
                if given.first == given.second {
                    "same"
                } else {
                    "other"
                }
                .to_owned(),
            )
        },
    ),
    ("x = provider::any::wrap(var.second)", |given| {
        Some(format!("<{}>", given.second))
    }),
    (
        "count = var.first == \"c\" ? 1 : 0\nx = \"fixed\"",
        |given| (given.first == "c").then(|| "fixed".to_owned()),
    ),
];

const VARIABLES: &str = "variable \"first\" { default = \"a\" }\nvariable \"second\" { default = \"\" }\n\
                         variable \"flag\" { default = false }\n";

#[derive(Clone, Debug)]
struct Call {
    /// Positions in `SOURCES`, for those that are given.
    first: Option<usize>,
    second: Option<usize>,
    flag: Option<bool>,
    usages: Vec<usize>,
    /// The inputs that would give the live values, where they are others.
    live: (Option<usize>, Option<usize>, Option<bool>),
}

#[derive(Clone, Debug)]
struct Drawn {
    /// Positions in `WORDS`.
    locals: [usize; 2],
    defaults: [usize; 2],
    prod: [Option<usize>; 2],
    dev: Option<[Option<usize>; 2]>,
    calls: Vec<Call>,
}

fn drawn() -> impl Strategy<Value = Drawn> {
    use proptest::option::{of, weighted};
    let word = || 0..WORDS.len();
    let source = || weighted(0.8, 0..SOURCES.len());
    let usages = proptest::sample::subsequence(Vec::from_iter(0..USAGES.len()), 1..4);

    let live = (of(word()), of(word()), weighted(0.2, any::<bool>()));
    let call = (source(), source(), of(any::<bool>()), usages, live).prop_map(
        |(first, second, flag, usages, live)| Call {
            first,
            second,
            flag,
            usages,
            live,
        },
    );
    let file = || [of(word()), of(word())];

    (
        [word(), word()],
        [word(), word()],
        file(),
        of(file()),
        proptest::collection::vec(call, 1..4),
    )
        .prop_map(|(locals, defaults, prod, dev, calls)| Drawn {
            locals,
            defaults,
            prod,
            dev,
            calls,
        })
}

fn write(drawn: &Drawn) -> Stack {
    let stack = Stack::new();
    let mut main = String::from("variable \"env\" {\n}\nlocals {\n");
    for (number, word) in drawn.locals.iter().enumerate() {
        main += &format!("  l{number} = \"{}\"\n", WORDS[*word]);
    }
    main += "}\n";
    for (number, word) in drawn.defaults.iter().enumerate() {
        main += &format!(
            "variable \"v{number}\" {{\n  default = \"{}\"\n}}\n",
            WORDS[*word]
        );
    }

    let mut installed = Vec::new();
    for (number, call) in drawn.calls.iter().enumerate() {
        main += &format!("module \"m{number}\" {{\n  source = \"far/m{number}/any\"\n");
        let flag = call.flag.map(|flag| if flag { "true" } else { "false" });
        let source = |position: Option<usize>| position.map(|position| SOURCES[position]);
        for (name, given) in [
            ("first", source(call.first)),
            ("second", source(call.second)),
            ("flag", flag),
        ] {
            if let Some(given) = given {
                main += &format!("  {name} = {given}\n");
            }
        }
        main += "}\n";

        let mut module = VARIABLES.to_owned();
        for usage in &call.usages {
            module += &format!("resource \"a\" \"r{usage}\" {{\n{}\n}}\n", USAGES[*usage].0);
        }
        let dir = format!(".terraform/modules/m{number}");
        stack.write(&format!("{dir}/main.tf"), module);
        installed.push(json!({"Key": format!("m{number}"), "Dir": dir}));
    }
    stack.write("main.tf", main);
    stack.write(
        ".terraform/modules/modules.json",
        json!({"Modules": installed}).to_string(),
    );

    for (environment, words) in [("prod", Some(drawn.prod)), ("dev", drawn.dev)] {
        let Some(words) = words else { continue };
        let mut file = format!("env = \"{environment}\"\n");
        for (number, word) in words.iter().enumerate() {
            if let Some(word) = word {
                file += &format!("v{number} = \"{}\"\n", WORDS[*word]);
            }
        }
        stack.write(&format!("{environment}.tfvars"), file);
    }
    stack
}

/// The code of one environment: each argument's text, by its block's first line and its name.
struct Code(BTreeMap<(String, String), String>);

impl Code {
    fn read(stack: &Stack, environment: &str) -> Code {
        let text = stack.read(&format!("{environment}.tfvars")) + &stack.read("main.tf");
        let mut arguments = BTreeMap::new();
        let mut block = "";

        for line in text.lines() {
            match line.split_once('=') {
                Some((name, value)) => {
                    arguments.insert(
                        (block.to_owned(), name.trim().to_owned()),
                        value.trim().to_owned(),
                    );
                }
                None => block = line.trim_end_matches(" {"),
            }
        }
        Code(arguments)
    }

    fn get(&self, block: &str, name: &str) -> Option<String> {
        let text = self.0.get(&(block.to_owned(), name.to_owned()))?;
        match text.split_once('.') {
            Some(("local", name)) => self.get("locals", name),
            Some(("var", name)) => self.variable(name),
            _ => Some(text.trim_matches('"').to_owned()),
        }
    }

    fn variable(&self, name: &str) -> Option<String> {
        self.get("", name)
            .or_else(|| self.get(&format!("variable \"{name}\""), "default"))
    }

    fn inputs(&self, call: usize) -> Inputs {
        let block = format!("module \"m{call}\"");
        Inputs {
            first: self.get(&block, "first").unwrap_or("a".to_owned()),
            second: self.get(&block, "second").unwrap_or_default(),
            flag: self.get(&block, "flag").is_some_and(|flag| flag == "true"),
        }
    }
}

/// Each instance's `x`, by its address.
fn values(drawn: &Drawn, inputs: impl Fn(usize) -> Inputs) -> BTreeMap<String, String> {
    let mut values = BTreeMap::new();
    for (number, call) in drawn.calls.iter().enumerate() {
        for &usage in &call.usages {
            let (body, gives) = USAGES[usage];
            let key = if body.starts_with("count") { "[0]" } else { "" };
            if let Some(value) = gives(&inputs(number)) {
                values.insert(format!("module.m{number}.a.r{usage}{key}"), value);
            }
        }
    }
    values
}

/// Runs `fix` on the stack, holds it to the rule, and gives how many values differed and how many it fixed.
fn check(drawn: &Drawn) -> (usize, usize) {
    let stack = write(drawn);
    let given_in = |environment: &str| {
        let code = Code::read(&stack, environment);
        values(drawn, |call| code.inputs(call))
    };
    let dev_before = drawn.dev.map(|_| given_in("dev"));
    let planned = given_in("prod");

    let code = Code::read(&stack, "prod");
    let mut live = planned.clone();
    live.extend(values(drawn, |call| {
        let (first, second, flag) = drawn.calls[call].live;
        let written = code.inputs(call);
        Inputs {
            first: first.map_or(written.first, |word| WORDS[word].to_owned()),
            second: second.map_or(written.second, |word| WORDS[word].to_owned()),
            flag: flag.unwrap_or(written.flag),
        }
    }));

    let changes = planned
        .iter()
        .map(|(address, x)| resource(address, json!({"x": live[address]}), json!({"x": x})));
    let variables = ["env", "v0", "v1"].map(|name| (name, json!({"value": code.variable(name)})));
    stack
        .plan(&changes.collect::<Vec<_>>())
        .amend(json!({"variables": BTreeMap::from(variables)}));
    let said = stack.run("fix plan.json --all --write").exits(0).all();
    let called_fixed = said.split("Withheld (").next().unwrap();

    let after = given_in("prod");
    assert_eq!(drawn.dev.map(|_| given_in("dev")), dev_before, "{said}");
    assert!(after.keys().eq(planned.keys()), "{said}");
    for (address, value) in &after {
        let is_fixed = called_fixed.lines().any(|line| line == address);
        let expected = if is_fixed {
            &live[address]
        } else {
            &planned[address]
        };
        assert_eq!(value, expected, "{address}\n{said}");
    }

    let differing = |values: &BTreeMap<String, String>| {
        values
            .iter()
            .filter(|(address, x)| live[*address] != **x)
            .count()
    };
    (differing(&planned), differing(&planned) - differing(&after))
}

#[test]
fn an_edit_gives_the_live_value_and_changes_no_other() {
    let differing = Cell::new(0);
    let fixed = Cell::new(0);

    let result = TestRunner::new(seeded(150)).run(&drawn(), |drawn| {
        let counts = check(&drawn);
        differing.set(differing.get() + counts.0);
        fixed.set(fixed.get() + counts.1);
        Ok(())
    });
    result.unwrap();

    // Withholding everything would keep the rule too.
    assert!(
        fixed.get() * 5 > differing.get(),
        "{fixed:?} of {differing:?}"
    );
}
