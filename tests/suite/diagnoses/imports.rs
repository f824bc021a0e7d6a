//! `not-imported`.

use super::*;

/// A stack whose code sets one argument, which the live object lacks.
fn lacking(resource_type: &str, argument: &str, prepare: fn(Resource) -> Resource) -> Stack {
    let change = resource(
        &format!("{resource_type}.x"),
        json!({argument: null}),
        json!({argument: "app.zip"}),
    );
    let stack = Stack::with(&[prepare(change)]);
    stack.write(
        "main.tf",
        format!("resource \"{resource_type}\" \"x\" {{\n  {argument} = \"app.zip\"\n}}\n"),
    );
    stack
}

#[test]
fn an_argument_that_no_import_reads_stays_in_the_code() {
    for (resource_type, argument) in [
        ("ad_user", "initial_password"),
        ("aws_lambda_function", "filename"),
    ] {
        let stack = lacking(resource_type, argument, imported);

        assert_eq!(
            diagnoses(&stack),
            [format!("not-imported {resource_type}.x {argument}")]
        );
        fix_withholds(&stack, "an import cannot read it");
    }
}

#[test]
fn an_argument_that_is_readable_or_newly_added_is_not_blamed_on_an_import() {
    has_no_diagnosis(&lacking("aws_lambda_function", "description", imported));
    has_no_diagnosis(&lacking("ad_user", "password_policy", imported));
    has_no_diagnosis(&lacking("ad_user", "initial_password", |change| change));
}

/// The marks that Terraform gives an argument which its provider's schema calls sensitive.
fn with_sensitive_payload(change: Resource) -> Resource {
    change
        .change("before_sensitive", json!({"payload": true}))
        .change("after_sensitive", json!({"payload": true}))
}

#[test]
fn an_argument_that_any_provider_calls_sensitive_is_unread_after_an_import() {
    let stack = lacking("a_store", "payload", |change| {
        imported(with_sensitive_payload(change))
    });

    assert_eq!(diagnoses(&stack), ["not-imported a_store.x payload"]);
    fix_withholds(&stack, "an import cannot read it");
    stack
        .run("fix plan.json --all")
        .exits(0)
        .hides("take payload out")
        .hides("take it from the live object");
}

#[test]
fn a_sensitive_argument_that_is_new_or_only_fed_a_secret_is_not_blamed_on_an_import() {
    has_no_diagnosis(&lacking("a_store", "payload", with_sensitive_payload));
    has_no_diagnosis(&lacking("a_store", "payload", |change| {
        imported(change.change("after_sensitive", json!({"payload": true})))
    }));

    let read_as_empty = resource("a.b", json!({"payload": ""}), json!({"payload": "app.zip"}));
    let stack = Stack::with(&[imported(with_sensitive_payload(read_as_empty))]);
    stack.write("main.tf", resource_a_b(r#"payload = "app.zip""#));
    has_no_diagnosis(&stack);
}

#[test]
fn a_required_argument_that_an_import_leaves_null_is_unread() {
    assert_eq!(
        diagnoses(&lacking("aws_cloudfront_function", "code", imported)),
        ["not-imported aws_cloudfront_function.x code"]
    );
    has_no_diagnosis(&lacking("aws_cloudfront_function", "comment", imported));
}

#[test]
fn a_secret_variable_that_live_lacks_is_really_missing() {
    let change = resource(
        "a.b",
        json!({"variables": {"a": "1"}}),
        json!({"variables": {"a": "1", "db_password": "x"}}),
    );
    let stack = Stack::with(&[imported(change)]);
    stack.write(
        "main.tf",
        "resource \"a\" \"b\" {\n  variables = { a = \"1\", db_password = \"x\" }\n}\n",
    );

    has_no_diagnosis(&stack);
}

fn topic_with_live_labels(live: Value) -> Stack {
    let wanted = json!({"payer": "bakery"});
    let stack = Stack::with(&[resource(
        "google_pubsub_topic.t",
        json!({"labels": {}, "effective_labels": live}),
        json!({"labels": wanted, "effective_labels": wanted}),
    )]);
    stack.write(
        "main.tf",
        "resource \"google_pubsub_topic\" \"t\" {\n  labels = { payer = \"bakery\" }\n}\n",
    );
    stack
}

#[test]
fn a_google_label_that_live_has_is_never_deleted() {
    let same = topic_with_live_labels(json!({"payer": "bakery"}));
    same.run("plan.json").says("has this very value");
    fix_withholds(&same, "an import cannot read it");

    let other = topic_with_live_labels(json!({"payer": "mill"}));
    other.run("plan.json").says("live has another value");
    fix_withholds(&other, "an import cannot read it");

    has_no_diagnosis(&topic_with_live_labels(json!({})));
}

#[test]
fn helm_values_are_unread_only_if_the_release_has_some() {
    let with_installed = |installed: &str| {
        let release = |values: Value| json!({"values": values, "metadata": {"values": installed}});
        let stack = Stack::with(&[resource(
            "helm_release.r",
            release(Value::Null),
            release(json!(["replicas: 2"])),
        )]);
        stack.write(
            "main.tf",
            "resource \"helm_release\" \"r\" {\n  values = [\"replicas: 2\"]\n}\n",
        );
        stack
    };

    let imported_earlier = with_installed("{\"replicas\":2}");
    assert!(diagnoses(&imported_earlier)[0].starts_with("not-imported helm_release.r values"));
    fix_withholds(&imported_earlier, "an import cannot read it");
    has_no_diagnosis(&with_installed("{}"));
}

#[test]
fn an_argument_that_the_provider_does_not_report_is_never_deleted() {
    let unchanged: fn(Resource) -> Resource = |change| change;
    for prepare in [imported, unchanged] {
        let stack = lacking("a_client", "flavour", prepare);

        fix_withholds(&stack, "does not prove");
        stack
            .run("fix plan.json")
            .exits(0)
            .hides("take flavour out");
    }
}

#[test]
fn a_guessed_argument_of_a_random_string_points_to_ignore_changes() {
    let with_result = |result: &str| {
        let live = json!({"special": true, "result": result});
        let change = resource(
            "random_string.x",
            live,
            json!({"special": false, "result": result}),
        );
        let stack = Stack::with(&[change.replaced(json!([["special"]]))]);
        stack.write(
            "main.tf",
            "resource \"random_string\" \"x\" {\n  special = false\n}\n",
        );
        stack
    };

    let guessed = with_result("abcdAJ5HjUXTQph9");
    assert_eq!(
        diagnoses(&guessed),
        ["not-imported random_string.x special"]
    );
    guessed.run("plan.json").says("ignore_changes");
    has_no_diagnosis(&with_result("abcd#J5HjU?TQph9"));
}

#[test]
fn a_list_that_forces_a_replacement_is_never_emptied() {
    let token = |live_policies: Value| {
        let change = resource(
            "a.b",
            json!({"policies": live_policies}),
            json!({"policies": ["default", "read"]}),
        );
        let stack = Stack::with(&[change.replaced(json!([["policies"]]))]);
        stack.write("main.tf", resource_a_b(r#"policies = ["default", "read"]"#));
        stack
    };

    fix_withholds(&token(json!([])), "does not prove");

    let shortened = token(json!(["read"])).run("fix --all plan.json");
    shortened.exits(0).says(r#"policies = ["read"]"#);
}

#[test]
fn a_parameter_that_an_import_reads_into_another_attribute_is_compared_with_that() {
    let report = |live: &str| {
        let parameter = resource(
            "aws_ssm_parameter.pool",
            json!({"insecure_value": null, "value": live}),
            json!({"insecure_value": "5"}),
        )
        .change("after_unknown", json!({"value": true}))
        .change("before_sensitive", json!({"value": true}));
        Stack::with(&[imported(parameter)]).run("plan.json")
    };

    report("5").says("live has just what the code has");
    report("4071")
        .says("live has another value, which apply would overwrite")
        .hides("4071");
}
