//! Which values of SSM parameters go into the code.

use super::*;

fn parameter(kind: &str, name: &str, value: &str) -> Json {
    json!({"name": name, "type": kind, "value": value, "insecure_value": null})
}

fn code_for(parameter: Json) -> String {
    adopted(json!({"aws_ssm_parameter p": parameter}), &[])
}

#[track_caller]
fn assert_left_out(parameter: Json) {
    let value = parameter["value"].as_str().unwrap().to_owned();
    let code = code_for(parameter);

    assert_has(&code, r#"resource "aws_ssm_parameter""#);
    assert!(!code.contains(&value), "{code}");
}

#[test]
fn a_plain_parameter_that_surely_holds_a_setting_gets_its_value() {
    for (kind, name, value) in [
        ("String", "/billing/region", "north"),
        ("String", "/app/LOG_LEVEL", "debug"),
        ("String", "/db/port", "5432"),
        ("String", "/app/new-checkout", "true"),
        ("String", "/app/home", "eu-west-1"),
        ("String", "/app/alerts", "arn:aws:sns:eu-west-1:1:alerts"),
        ("String", "/net/office", "192.0.2.0/24"),
        ("StringList", "/net/private", "eu-west-1a,eu-west-1b"),
    ] {
        let code = code_for(parameter(kind, name, value));
        assert_has(&code, &format!(r#"value = "{value}""#));
    }
}

#[test]
fn a_secret_in_a_plain_parameter_stays_out_of_the_code() {
    for (name, value) in [
        // Nothing shows what these are.
        ("/db/master", "sunshine"),
        ("/db/master", "correct-horse-battery"),
        ("/door/entry", "4711"),
        ("/app/alerts", "https://hooks.example.com/made/up"),
        ("/net/private", "subnet-0a1b2c3d,sunshine"),
        // The name is that of a setting, and the value is none.
        ("/db/host", "admin:sunshine@db.example.com"),
        ("/app/mode", "Qx81kfzTk77pLm2"),
        ("/app/mode", "sunShiNe"),
        ("/app/mode", "sunshine"),
        ("/db/host", "Sunshine"),
        // Another word of the name gives it away.
        ("/db/password/stage", "sunshine"),
        ("/app/api_token", "i-0a1b2c3d"),
    ] {
        assert_left_out(parameter("String", name, value));
    }
}

#[test]
fn an_encrypted_parameter_and_one_that_is_described_as_a_secret_stay_out() {
    assert_left_out(parameter("SecureString", "/billing/region", "north"));

    let mut described = parameter("String", "/billing/stage", "north");
    described["description"] = json!("The password for staging");
    assert_left_out(described);
}

#[test]
fn a_setting_that_is_also_a_known_password_stays_out() {
    let code = adopted(
        json!({
            "aws_ssm_parameter p": parameter("String", "/app/stage", "sunshine-valley"),
            "aws_db_instance db": {"identifier": "db", "password": "sunshine-valley"},
        }),
        &[],
    );

    assert_has(&code, r#"name = "/app/stage""#);
    assert!(!code.contains("sunshine"), "{code}");
}
