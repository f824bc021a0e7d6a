//! Which values the code has: no secrets, and no defaults.

use super::*;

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
    let trial = next_trial::for_plan(&work);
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
