//! Adoption without an engine. A pretend one answers each import from given values, and accepts all code.

use std::collections::BTreeMap;

use serde_json::{Value as Json, json};

use super::adoptee::{Adoptee, Fate};
use super::candidate::{Candidate, Dropped, MISSING, Source};
use super::judge::{Import as Planned, Verdict};
use super::reading::Reading;
use super::surroundings::Surroundings;
use super::trial::{FILE, Owner, Trial};
use super::work::Work;
use super::{outcome, output};
use crate::files::Input;
use crate::model::Raw;
use crate::plan::{Action, PlanSet};
use crate::provider::discovery::PARTS;
use crate::provider::schema::{Schema, Schemas};
use crate::secrets::{Redactor, SecretRules};
use crate::terraform::{Diagnostic, Run, Validation};
use crate::triage::{Analysis, Inputs, analyse};
use crate::unmanaged::{Import, Object, ObjectStatus};

/// Each live object's values, by its type and import id.
type Account = BTreeMap<String, Json>;

fn account(objects: Json) -> Account {
    serde_json::from_value(objects).unwrap()
}

/// As the AWS provider read them from moto.
fn recorded_account() -> Account {
    serde_json::from_str(include_str!("../../testdata/adopt/account.json")).unwrap()
}

fn with_plan<T>(states: Vec<Json>, changes: Vec<Json>, then: impl FnOnce(&Analysis) -> T) -> T {
    let plan = json!({
        "format_version": "1.2",
        "terraform_version": "1.15.5",
        "planned_values": {},
        "configuration": {"root_module": {}},
        "resource_changes": changes,
        "prior_state": {"values": {"root_module": {"resources": states}}},
    });
    let inputs = Inputs {
        plans: PlanSet::of(Input::new("the plan", plan.to_string().into_bytes())),
        ..Inputs::default()
    };
    analyse(&inputs, None, &SecretRules::default(), |analysis| {
        Ok(then(&analysis))
    })
    .unwrap()
}

fn change(address: &str, action: &str, before: &Json, after: &Json) -> Json {
    json!({
        "address": address,
        "mode": "managed",
        "change": {"actions": [action], "before": before, "after": after, "importing": {"id": "given"}},
    })
}

fn error(summary: &str, detail: &str, address: &str) -> Diagnostic {
    let redactor = Redactor::default();
    Diagnostic {
        summary: redactor.scrub(summary),
        detail: redactor.scrub(detail),
        address: redactor.address(address),
        place: None,
    }
}

fn take(work: &mut Work, trial: &Trial, states: Vec<Json>, changes: Vec<Json>, run: &Run) {
    with_plan(states, changes, |analysis| {
        let rules = SecretRules::default();
        let reading = Reading::new(analysis.plans.main(), &analysis.redactor, &rules);
        work.take_plan(trial, Some(&reading), run);
    });
}

fn run_with(errors: Vec<Diagnostic>) -> Run {
    Run {
        inputs: None,
        errors,
        unfinished: Vec::new(),
    }
}

/// One pretend plan. `plan_for` may give a resource with code another action and planned value.
fn plan_once(
    work: &mut Work,
    account: &Account,
    plan_for: impl Fn(&Candidate) -> Option<(&str, Json)>,
) {
    let trial = work.next_trial();
    let (mut states, mut changes, mut errors) = (Vec::new(), Vec::new(), Vec::new());

    for owner in trial.owners() {
        let (address, kind, position) = match owner {
            Owner::Candidate(position) => {
                let candidate = &work.candidates[position];
                (&candidate.address, candidate.kind.clone(), position)
            }
            Owner::Question(position) => {
                let question = &work.discovery.questions[position];
                (
                    &question.address,
                    format!("data.{}", question.finder.source),
                    question.parent,
                )
            }
            Owner::Twin(_) | Owner::Guard => continue,
        };
        let candidate = &work.candidates[position];
        let Import::Id(id) = &candidate.import else {
            unreachable!()
        };

        let Some(live) = account.get(&format!("{kind} {id}")) else {
            errors.push(error(&format!("Cannot import {MISSING}"), "", address));
            continue;
        };
        let masks = json!({"value": kind == "aws_ssm_parameter"});
        states.push(json!({"address": address, "mode": "managed", "values": live, "sensitive_values": masks}));

        if matches!(owner, Owner::Candidate(_)) {
            let planned = plan_for(candidate).filter(|_| candidate.has_code());
            let (action, after) = planned.unwrap_or(("no-op", live.clone()));
            changes.push(change(address, action, live, &after));
        }
    }
    take(work, &trial, states, changes, &run_with(errors));
}

/// The work of adopting all of `account` that is neither a part nor a data source.
fn start(account: &Account, managed: &[(&str, Json)]) -> Work {
    let mut surroundings = Surroundings::default();
    let changes = managed
        .iter()
        .map(|(address, values)| change(address, "no-op", values, values));
    with_plan(Vec::new(), changes.collect(), |analysis| {
        surroundings.add_stack(analysis, true)
    });

    let mut work = Work::new(Schemas::default(), surroundings);
    for key in account.keys() {
        let (kind, id) = key.split_once(' ').unwrap();
        if !kind.starts_with("data.") && PARTS.iter().all(|part| part.kind != kind) {
            let (import, number) = (Import::Id(id.to_owned()), work.candidates.len());
            work.candidates.push(Candidate::new(
                kind,
                Schema::of(kind),
                Source::Listed,
                import,
                number,
            ));
        }
    }
    work.update();
    work
}

/// Returns how many plans it took.
fn finish(work: &mut Work, account: &Account) -> usize {
    let mut plans = 0;
    while !work.is_done() {
        plan_once(work, account, |_| None);
        plans += 1;
        assert!(plans < 10, "it does not end");
    }
    plans
}

/// All the code, with single spaces.
fn code(work: &Work) -> String {
    let code = work.codes().join("\n");
    code.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn adopted(objects: Json, managed: &[(&str, Json)]) -> String {
    let account = account(objects);
    let mut work = start(&account, managed);
    finish(&mut work, &account);
    code(&work)
}

#[track_caller]
fn assert_has(code: &str, wanted: &str) {
    assert!(code.contains(wanted), "no {wanted} in {code}");
}

fn first_read(objects: Json) -> (Work, Account) {
    let account = account(objects);
    let mut work = start(&account, &[]);
    plan_once(&mut work, &account, |_| None);
    (work, account)
}

fn complain(work: &mut Work, errors: Vec<Diagnostic>) {
    let validation = Validation {
        errors,
        deprecations: Vec::new(),
    };
    work.take_validation(&work.trial(false), &validation);
}

#[test]
fn a_recorded_account_becomes_these_files_in_three_plans() {
    let account = recorded_account();
    let mut work = start(&account, &[]);
    assert_eq!(finish(&mut work, &account), 3);

    let files = output::texts(&work.candidates).into_iter().skip(1);
    let files: String = files
        .map(|(name, text)| format!("==> {name}.tf\n{text}\n"))
        .collect();
    insta::assert_snapshot!(files);
}

#[test]
fn a_shared_name_is_a_reference_only_in_an_argument_that_names_that_type() {
    let code = adopted(
        json!({
            "aws_iam_role shop": {"id": "shop", "name": "shop"},
            "aws_ecs_cluster shop": {"id": "arn:aws:ecs:eu-west-1:1:cluster/shop", "name": "shop"},
            "aws_iam_instance_profile web": {"id": "web", "name": "web", "role": "shop"},
            "aws_eks_node_group shop:main": {"node_group_name": "main", "cluster_name": "shop", "labels": {"role": "shop"}},
            "aws_db_instance db": {"identifier": "db", "db_name": "shop", "username": "shop"},
        }),
        &[],
    );

    assert_has(&code, "role = aws_iam_role.shop.name");
    assert_has(&code, r#"cluster_name = "shop""#);
    assert_eq!(code.matches(".shop.").count(), 1, "{code}");
}

#[test]
fn a_longer_arn_refers_only_to_what_can_contain_it() {
    let resources = [
        "arn:aws:s3:::logs/*",
        "arn:aws:s3:::logs-old/*",
        "arn:aws:iam::1:role/ops/admin",
    ];
    let code = adopted(
        json!({"aws_iam_policy p": {"name": "p", "policy": json!({"Resource": resources}).to_string()}}),
        &[
            (
                "aws_s3_bucket.logs[\"eu\"]",
                json!({"arn": "arn:aws:s3:::logs"}),
            ),
            (
                "aws_iam_role.ops",
                json!({"arn": "arn:aws:iam::1:role/ops"}),
            ),
            (
                "module.old.aws_s3_bucket.logs",
                json!({"arn": "arn:aws:s3:::logs-old"}),
            ),
        ],
    );

    assert_has(&code, r#""${aws_s3_bucket.logs["eu"].arn}/*""#);
    assert_has(&code, r#""arn:aws:s3:::logs-old/*""#);
    assert_has(&code, r#""arn:aws:iam::1:role/ops/admin""#);
}

#[test]
fn of_two_objects_that_name_each_other_one_keeps_the_id() {
    let role = |name: &str, other: &str| {
        let trust = json!({"AWS": format!("arn:aws:iam::1:role/{other}")}).to_string();
        json!({"name": name, "arn": format!("arn:aws:iam::1:role/{name}"), "assume_role_policy": trust})
    };
    let code = adopted(
        json!({"aws_iam_role a": role("a", "b"), "aws_iam_role b": role("b", "a")}),
        &[],
    );

    assert_has(&code, "AWS = aws_iam_role.b.arn");
    assert_has(&code, r#"AWS = "arn:aws:iam::1:role/a""#);
}

#[test]
fn live_text_stays_text_and_a_taken_name_is_not_used() {
    let code = adopted(
        json!({"aws_kms_key k": {"description": "${file(\"x\")} %{if}", "tags": {"Name": "Main Key"}}}),
        &[("aws_kms_key.main_key", json!({"id": "other"}))],
    );

    assert_has(&code, r#""aws_kms_key" "main_key_2""#);
    assert_has(&code, r#"description = "$${file(\"x\")} %%{if}""#);
}

#[test]
fn a_part_that_the_code_has_is_not_adopted_again_nor_written_inline() {
    let url = "https://sqs.eu-west-1.amazonaws.com/1/jobs";
    let policy = r#"{"Version":"2012-10-17"}"#;
    let objects = json!({
        format!("aws_sqs_queue {url}"): {"id": url, "url": url, "name": "jobs", "policy": policy},
        format!("aws_sqs_queue_policy {url}"): {"id": url, "queue_url": url, "policy": policy},
    });

    let alone = adopted(objects.clone(), &[]);
    assert_has(&alone, "queue_url = aws_sqs_queue.jobs.url");
    assert_eq!(alone.matches("2012-10-17").count(), 1);

    let beside = adopted(
        objects,
        &[("aws_sqs_queue_policy.own", json!({"queue_url": url}))],
    );
    assert_eq!(
        beside,
        r#"resource "aws_sqs_queue" "jobs" { name = "jobs" }"#
    );
}

#[test]
fn rules_that_another_type_manages_get_no_second_owner() {
    let account = recorded_account();
    let web = account
        .values()
        .find(|object| object["name"] == "web")
        .unwrap();
    let rule = json!({"security_group_id": web["id"], "type": "ingress"});

    let mut work = start(&account, &[("aws_security_group_rule.https", rule)]);
    finish(&mut work, &account);
    assert!(!code(&work).contains("from_port = 443"));
    assert_has(&code(&work), "from_port = 5432");
}

#[test]
fn rules_that_cannot_be_listed_are_written_inline() {
    let mut account = recorded_account();
    account.retain(|key, _| key.starts_with("aws_security_group "));

    let mut work = start(&account, &[]);
    finish(&mut work, &account);
    assert_has(
        &code(&work),
        "security_groups = [aws_security_group.web.id]",
    );
}

#[test]
fn secrets_are_left_to_ignore_changes_and_their_neighbours_are_kept() {
    let containers = json!([{"name": "app", "environment": [{"name": "DB_PASSWORD", "value": "made-up-Qx81kfz"}]}]);
    let (mut work, _) = first_read(json!({
        "aws_lambda_function f": {
            "function_name": "f",
            "environment": [{"variables": {"API_TOKEN": "made-up-Tk77pLm2", "STAGE": "live"}}],
        },
        "aws_ecs_task_definition t": {"family": "t", "container_definitions": containers.to_string()},
        "aws_ssm_parameter p": {"name": "p", "value": "made-up-Ss93kd0", "insecure_value": null},
    }));
    let needs_one = "\"insecure_value\": one of `insecure_value,value` must be specified";
    complain(
        &mut work,
        vec![error(
            "Invalid combination",
            needs_one,
            "aws_ssm_parameter.p",
        )],
    );

    let code = code(&work);
    assert!(!code.contains("made-up"), "{code}");
    assert_has(&code, r#"variables = { STAGE = "live" }"#);
    assert_has(&code, r#"environment[0].variables["API_TOKEN"], # owner:"#);
    assert_has(
        &code,
        r#"name = "DB_PASSWORD" value = "SET-OUTSIDE-TERRAFORM""#,
    );
    assert_has(
        &code,
        r#"name = "p" value = "SET-OUTSIDE-TERRAFORM" lifecycle"#,
    );
    assert_eq!(code.matches("prevent_destroy = true").count(), 3);
}

#[test]
fn of_two_arguments_in_conflict_the_computed_one_goes() {
    let (mut work, _) = first_read(json!({
        "aws_sqs_queue q": {"name": "q", "kms_master_key_id": "alias/q", "sqs_managed_sse_enabled": false},
    }));
    let conflict = |a, b| {
        error(
            "Conflict",
            &format!("\"{a}\": conflicts with {b}"),
            "aws_sqs_queue.q",
        )
    };
    let (key, flag) = ("kms_master_key_id", "sqs_managed_sse_enabled");

    assert_has(&code(&work), flag);
    complain(&mut work, vec![conflict(key, flag), conflict(flag, key)]);
    assert_eq!(
        code(&work),
        r#"resource "aws_sqs_queue" "q" { name = "q" kms_master_key_id = "alias/q" }"#
    );
}

#[test]
fn an_error_about_a_blocks_argument_spares_the_resources_own_of_that_name() {
    let index = json!({"name": "by-user", "key_schema": [{"attribute_name": "user", "key_type": "HASH"}], "hash_key": "user"});
    let (mut work, _) = first_read(json!({
        "aws_dynamodb_table t": {"name": "t", "hash_key": "id", "global_secondary_index": [index]},
    }));
    work.candidates[0]
        .choices
        .written
        .insert("global_secondary_index.hash_key".to_owned());

    let both =
        "2 attributes specified when one (and only one) of [key_schema, hash_key] is required";
    complain(
        &mut work,
        vec![error("Invalid", both, "aws_dynamodb_table.t")],
    );
    assert_has(&code(&work), r#"name = "t" hash_key = "id""#);
    assert!(!code(&work).contains("key_schema"));
}

#[test]
fn an_error_is_traced_to_the_argument_on_its_line() {
    let (mut work, _) =
        first_read(json!({"aws_sqs_queue q": {"name": "q", "delay_seconds": 5000}}));
    let trial = work.trial(false).text();
    let line = trial
        .lines()
        .position(|line| line.contains("5000"))
        .unwrap()
        + 1;

    let placed = Diagnostic {
        place: Some((FILE.to_owned(), line)),
        ..error("too large", "", "")
    };
    complain(&mut work, vec![placed]);
    assert_eq!(
        code(&work),
        r#"resource "aws_sqs_queue" "q" { name = "q" }"#
    );
}

#[test]
fn a_value_that_a_twin_gets_by_itself_is_left_out() {
    let live = json!({"name": "q", "max_message_size": 262144, "message_retention_seconds": 60});
    let (mut work, _) = first_read(json!({"aws_sqs_queue q": live}));

    let defaults = json!({"max_message_size": 262144, "message_retention_seconds": 345600});
    let twins = (0..2).map(|twin| {
        change(
            &format!("aws_sqs_queue.tftriage_twin_{twin}"),
            "create",
            &Json::Null,
            &defaults,
        )
    });
    let trial = work.next_trial();
    assert_has(&trial.text(), "precondition");

    take(
        &mut work,
        &trial,
        Vec::new(),
        twins.collect(),
        &run_with(Vec::new()),
    );
    assert_eq!(
        code(&work),
        r#"resource "aws_sqs_queue" "q" { name = "q" message_retention_seconds = 60 }"#
    );
    assert!(!work.is_done(), "no plan has seen the shorter code");
}

#[test]
fn an_object_that_apply_would_change_costs_only_itself() {
    let (mut work, account) = first_read(json!({
        "aws_vpc vpc-0a1b2c3d": {"id": "vpc-0a1b2c3d", "cidr_block": "10.0.0.0/16", "tags": {"Name": "main"}},
        "aws_subnet subnet-0a1b2c3d": {"vpc_id": "vpc-0a1b2c3d"},
    }));
    assert_has(
        &code(&work),
        r#""aws_subnet" "main" { vpc_id = aws_vpc.main.id }"#,
    );

    while !work.is_done() {
        plan_once(&mut work, &account, |candidate| {
            let planned = json!({"id": "vpc-0a1b2c3d", "cidr_block": "10.9.0.0/16", "tags": {"Name": "main"}});
            (candidate.kind == "aws_vpc").then_some(("update", planned))
        });
    }

    let failure = Dropped::Failed("apply would change cidr_block".to_owned());
    assert_eq!(work.candidates[1].dropped, Some(failure));
    assert_eq!(
        code(&work),
        r#"resource "aws_subnet" "main" { vpc_id = "vpc-0a1b2c3d" }"#
    );
}

#[test]
fn the_object_that_crashes_the_provider_is_found_among_those_it_took_along() {
    let mut account = account(
        json!({"aws_vpc a": {"id": "a"}, "aws_vpc b": {"id": "b"}, "aws_vpc c": {"id": "c"}}),
    );
    let mut work = start(&account, &[]);

    for unfinished in [&[0, 1][..], &[1]] {
        let run = Run {
            unfinished: unfinished
                .iter()
                .map(|number| format!("aws_vpc.tftriage_{number}"))
                .collect(),
            ..run_with(vec![error(
                "Plugin did not respond",
                "",
                "aws_vpc.tftriage_2",
            )])
        };
        let trial = work.next_trial();
        assert_eq!(trial.is_serial, unfinished.len() == 1);
        take(&mut work, &trial, Vec::new(), Vec::new(), &run);
    }

    account.remove("aws_vpc b");
    finish(&mut work, &account);
    let fates: Vec<_> = work
        .candidates
        .iter()
        .map(|one| one.dropped.clone())
        .collect();
    let crash = Dropped::Failed("the provider crashes when it reads this object".to_owned());
    assert_eq!(fates, [None, Some(crash), None]);
}

fn verdict(kind: &str, action: Action, live: Json, planned: Json) -> Verdict {
    let (live, planned) = (live.to_string(), planned.to_string());
    let import = Planned {
        kind,
        schema: Schema::of(kind),
        action,
        live: &Raw::parse(&live).unwrap().value(),
        planned: &Raw::parse(&planned).unwrap().value(),
        body: None,
    };
    import.verdict()
}

#[test]
fn only_what_no_api_keeps_is_harmless() {
    let secret = "aws_secretsmanager_secret";
    let harm = |action, live, planned| verdict(secret, action, live, planned).harm();
    let window = || json!({"recovery_window_in_days": 30});

    assert_eq!(
        verdict(secret, Action::Update, json!({}), window()),
        Verdict::Harmless(vec!["recovery_window_in_days".to_owned()])
    );
    assert!(harm(Action::Replace, json!({}), window()).is_some());
    assert!(harm(Action::Update, json!({}), json!({"description": "new"})).is_some());
    assert!(
        harm(
            Action::Update,
            json!({"tags": {"a": ""}}),
            json!({"tags": {"b": ""}})
        )
        .is_some()
    );
    assert!(
        harm(
            Action::Update,
            json!({"tags_all": {"a": "1"}}),
            json!({"tags_all": {"a": "2"}})
        )
        .is_some()
    );
    assert_eq!(
        verdict(
            secret,
            Action::Update,
            json!({}),
            json!({"tags_all": {"a": "1"}})
        ),
        Verdict::DefaultTags
    );
}

#[test]
fn values_that_trade_places_between_blocks_are_a_change() {
    let rules = |first, second| json!({"ingress": [{"from_port": 1, "protocol": first}, {"from_port": 2, "protocol": second}]});
    let swapped = verdict(
        "aws_security_group",
        Action::Update,
        rules("tcp", "udp"),
        rules("udp", "tcp"),
    );
    assert_eq!(swapped.harm().unwrap(), "apply would change ingress");
}

#[test]
fn no_file_of_the_users_is_written_over() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["imports.tf", "sqs.tofu", "sqs-2.tf"] {
        std::fs::write(folder.path().join(name), "# mine").unwrap();
    }

    let (work, _) = first_read(json!({"aws_sqs_queue q": {"name": "q"}}));
    let saved = output::save(folder.path(), &work.candidates).unwrap();
    assert_eq!(
        saved,
        ["imports-2.tf", "sqs-3.tf"].map(|name| folder.path().join(name))
    );
}

#[test]
fn every_part_is_a_type_with_the_arguments_that_its_entry_names() {
    for part in PARTS {
        assert!(Schema::of(part.parent).is_known(), "{}", part.parent);
        for name in part.key.iter().chain(part.label) {
            assert!(
                Schema::of(part.kind).get(name).is_known(),
                "{} {name}",
                part.kind
            );
        }
    }
}

#[test]
fn an_instance_keeps_its_root_volume_and_brings_the_attachments_of_the_others() {
    let (root, data, instance) = ("vol-00000001", "vol-00000002", "i-0a1b2c3d");
    let code = adopted(
        json!({
            format!("aws_instance {instance}"): {
                "id": instance,
                "tags": {"Name": "web"},
                "root_block_device": [{"volume_id": root, "volume_size": 8}],
                "ebs_block_device": [{"volume_id": data, "device_name": "/dev/sdf"}],
            },
            format!("aws_ebs_volume {root}"): {"id": root, "size": 8},
            format!("aws_ebs_volume {data}"): {"id": data, "size": 50, "tags": {"Name": "data"}},
            format!("aws_volume_attachment /dev/sdf:{data}:{instance}"):
                {"device_name": "/dev/sdf", "instance_id": instance, "volume_id": data},
        }),
        &[],
    );

    assert_eq!(
        code.matches(r#"resource "aws_ebs_volume""#).count(),
        1,
        "{code}"
    );
    assert_has(
        &code,
        r#""web_data" { instance_id = aws_instance.web.id volume_id = aws_ebs_volume.data.id"#,
    );
}

#[test]
fn the_default_group_of_an_adopted_vpc_is_withheld() {
    let (work, _) = first_read(json!({
        "aws_security_group sg-0a1b2c3d": {"id": "sg-0a1b2c3d", "name": "default"},
        "aws_vpc vpc-0a1b2c3d": {"default_security_group_id": "sg-0a1b2c3d", "tags": {"Name": "main"}},
    }));

    let why = "the platform makes it for aws_vpc.main".to_owned();
    assert_eq!(work.candidates[0].dropped, Some(Dropped::Withheld(why)));
}

#[test]
fn an_object_is_not_named_after_an_argument_that_names_another() {
    let function = "arn:aws:lambda:eu-west-1:1:function:worker";
    let code = adopted(
        json!({
            "aws_instance i": {"key_name": "deploy", "tags": {"Name": "web"}},
            "aws_key_pair deploy": {"key_name": "deploy"},
            "aws_lambda_function worker": {"function_name": "worker", "arn": function},
            "aws_lambda_event_source_mapping m": {"function_name": function},
        }),
        &[],
    );

    assert_has(
        &code,
        r#""aws_instance" "web" { key_name = aws_key_pair.deploy.key_name"#,
    );
    assert_has(&code, r#""aws_lambda_event_source_mapping" "worker""#);
}

#[test]
fn an_alias_takes_the_zone_of_the_balancer_that_it_points_at_and_of_no_other() {
    let (zone, shared) = ("Z0123456789ABC", "Z35SXDOTRQ7X7K");
    let host = |name: &str| format!("{name}.elb.amazonaws.com");
    let record =
        |name: &str| json!({"name": name, "alias": [{"name": host(name), "zone_id": shared}]});
    let objects = json!({
        format!("aws_route53_zone {zone}"): {"id": zone, "zone_id": zone, "name": "example.com"},
        format!("data.aws_route53_records {zone}"):
            {"resource_record_sets": [{"name": "ours", "type": "A"}, {"name": "theirs", "type": "A"}]},
        format!("aws_route53_record {zone}_ours_A"): record("ours"),
        format!("aws_route53_record {zone}_theirs_A"): json!({"fqdn": "theirs", "alias": record("theirs")["alias"]}),
    });
    let code = adopted(
        objects,
        &[(
            "aws_lb.ours",
            json!({"dns_name": host("ours"), "zone_id": shared}),
        )],
    );

    assert_has(
        &code,
        "name = aws_lb.ours.dns_name zone_id = aws_lb.ours.zone_id",
    );
    assert_has(
        &code,
        &format!(r#"name = "{}" zone_id = "{shared}""#, host("theirs")),
    );
}

#[test]
fn a_chosen_zero_is_written_and_a_block_that_is_switched_off_is_not() {
    let stickiness = |is_on: bool| json!([{"enabled": is_on, "type": "lb_cookie"}]);
    let code = adopted(
        json!({
            "aws_cloudwatch_metric_alarm a": {"alarm_name": "a", "threshold": 0},
            "aws_cloudwatch_metric_alarm b": {"alarm_name": "b", "threshold": 0, "threshold_metric_id": "band"},
            "aws_lb_target_group off": {"name": "off", "stickiness": stickiness(false)},
            "aws_lb_target_group on": {"name": "on", "stickiness": stickiness(true)},
        }),
        &[],
    );

    assert_has(&code, r#"{ alarm_name = "a" threshold = 0 }"#);
    assert_has(
        &code,
        r#"{ alarm_name = "b" threshold_metric_id = "band" }"#,
    );
    assert_has(&code, r#"{ name = "off" }"#);
    assert_has(&code, r#"{ name = "on" stickiness {"#);
}

#[test]
fn of_two_errors_with_one_id_each_part_gets_its_own() {
    let mut work = start(&account(json!({"aws_backup_vault orders": {}})), &[]);
    let summaries = [
        "reading Backup Vault Policy (orders)",
        "reading Backup Vault Notifications (orders)",
    ];
    let errors = summaries.map(|summary| error(summary, "", ""));
    let vault = json!({"address": "aws_backup_vault.tftriage_0", "mode": "managed", "values": {"name": "orders"}});

    let trial = work.next_trial();
    take(
        &mut work,
        &trial,
        vec![vault],
        Vec::new(),
        &run_with(errors.into()),
    );
    for (part, summary) in work.candidates[1..].iter().zip(summaries) {
        assert_has(&format!("{:?}", part.dropped), summary);
    }
}

#[test]
fn a_listed_rule_that_comes_with_its_group_is_reported_as_adopted() {
    let account = recorded_account();
    let mut work = start(&account, &[]);
    finish(&mut work, &account);

    let mut rules = work.candidates.iter().filter(|one| one.has_code());
    let rule = rules
        .find(|one| one.kind.ends_with("_ingress_rule"))
        .unwrap();
    let arn = Redactor::default().identifier(rule.live.get("arn").as_str().unwrap());
    let mut adoptees = [Adoptee {
        object: Object {
            kind: "ec2:security-group-rule".to_owned(),
            listed_kind: String::new(),
            id: arn.clone(),
            name: arn,
            import: None,
            import_to_read: None,
            status: ObjectStatus::Unmanaged,
            address: String::new(),
            note: String::new(),
            home: None,
            part_of: None,
        },
        fate: Fate::Withheld,
        address: String::new(),
        why: "its type is not known".to_owned(),
        parts: Vec::new(),
        remarks: Vec::new(),
    }];

    outcome::tell_of_listed_parts(&work, &mut adoptees);
    assert_eq!(
        (adoptees[0].fate, &adoptees[0].address),
        (Fate::Adopted, &rule.address)
    );
}
