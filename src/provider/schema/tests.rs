use super::{Schema, Schemas, Shape, compile, is_built_in};
use crate::model::{Path, Raw};

fn at(resource_type: &str, path: &str) -> Schema {
    Schema::of(resource_type).at(&Path::parse(path).0)
}

#[test]
fn the_built_in_table_tells_lists_sets_maps_and_objects_apart() {
    for (resource_type, path, shape) in [
        ("aws_instance", "root_block_device", Shape::List),
        ("aws_spot_fleet_request", "launch_specification", Shape::Set),
        ("aws_instance", "root_block_device[0].tags", Shape::Map),
        ("aws_instance", "tags.Name", Shape::Scalar),
        ("aws_instance", "timeouts", Shape::Object),
        ("google_compute_instance", "metadata", Shape::Map),
        ("kubernetes_service_v1", "metadata", Shape::List),
        ("kubernetes_manifest", "manifest.spec", Shape::Dynamic),
        ("helm_release", "metadata", Shape::Object),
    ] {
        let found = at(resource_type, path).shape();
        assert_eq!(found, Some(shape), "{resource_type} {path}");
    }
}

#[test]
fn one_name_is_required_in_one_place_and_read_only_in_another() {
    let schedule = "aws_scheduler_schedule";
    assert!(at(schedule, "target[0].dead_letter_config[0].arn").is_required());
    assert!(at(schedule, "arn").is_read_only());

    assert!(at("aws_instance", "subnet_id").is_computed());
    assert!(!at("aws_instance", "subnet_id").is_read_only());
    assert!(at("aws_db_instance", "password").is_sensitive());
    assert!(at("aws_db_instance", "password_wo").is_write_only());
}

#[test]
fn the_parts_of_a_read_only_attribute_are_read_only() {
    assert!(at("helm_release", "metadata.revision").is_read_only());
    assert!(at("google_storage_bucket", "effective_labels.team").is_read_only());
}

#[test]
fn blocks_are_told_from_arguments() {
    assert!(at("aws_instance", "root_block_device").is_block());
    assert!(!at("helm_release", "set").takes_blocks());

    let ingress = at("aws_security_group", "ingress");
    assert!(ingress.takes_blocks() && !ingress.is_block());
    assert!(!ingress.get("from_port").says_who_sets_it());
}

#[test]
fn an_attribute_is_recent_if_the_previous_major_release_lacked_it() {
    assert!(at("aws_vpc", "region").is_recent());
    assert!(!at("aws_vpc", "cidr_block").is_recent());
}

#[test]
fn nothing_is_said_of_other_types_and_attributes() {
    assert!(!at("acme_widget", "tags").is_known());
    assert!(!at("aws_vpc", "colour").is_known());
    assert!(!at("aws_vpc", "cidr_block.colour").is_known());
}

#[test]
fn an_object_of_another_release_does_not_fit() {
    let fits = |object: &str| {
        let object = Raw::parse(object).unwrap().value();
        Schema::of("helm_release").if_it_fits(&object).is_known()
    };
    assert!(fits(r#"{"metadata": {"revision": 1}, "set": null}"#));
    assert!(!fits(r#"{"metadata": [{"revision": 1}], "set": []}"#));
}

#[test]
fn a_release_is_built_in_whatever_its_registry() {
    assert!(is_built_in("registry.opentofu.org/hashicorp/aws", "6.46.0"));
    assert!(!is_built_in("registry.opentofu.org/hashicorp/aws", "6.4"));
    assert!(!is_built_in("registry.terraform.io/acme/aws", "6.46.0"));
}

fn own_table() -> Vec<u8> {
    let printed = r#"{"provider_schemas": {"example.com/acme/aws": {"resource_schemas": {"aws_vpc": {
        "block": {"attributes": {"tags": {"type": ["set", "string"], "required": true}}}
    }}}}}"#;
    let printed: compile::Printed = serde_json::from_str(printed).unwrap();
    compile::table(printed.provider_schemas.values(), &Default::default()).unwrap()
}

#[test]
fn a_stacks_own_schemas_come_before_the_built_in_ones() {
    let schemas = Schemas::from_table(own_table()).unwrap();

    let tags = |resource_type| schemas.resource(resource_type).get("tags").shape();
    assert_eq!(tags("aws_vpc"), Some(Shape::Set));
    assert_eq!(tags("aws_subnet"), Some(Shape::Map));
}

#[test]
fn a_table_that_is_cut_short_is_refused() {
    let whole = own_table();
    for length in [0, 3, 10, whole.len() - 1] {
        assert!(Schemas::from_table(whole[..length].to_vec()).is_none());
    }
}
