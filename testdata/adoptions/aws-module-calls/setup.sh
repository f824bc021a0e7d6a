# lab: --aws
# Calls to a module in the style of the registry's. The objects are made with more inputs than the calls now give.
cat >live_override.tf <<'HCL'
module "workload" {
  log_retention = try(each.value.retention, null)
  log_tags      = each.key == "ingest" ? { Audit = "yes" } : {}
  role          = { ingest = { session_hours = 2 }, export = { path = "/batch/" } }[each.key]
  permissions = {
    ingest = [{ sid = "Read", actions = ["s3:GetObject", "s3:ListBucket"] }]
    export = [{ sid = "Write", actions = ["s3:PutObject"] }, { sid = "Notify", actions = ["sns:Publish"] }]
  }[each.key]
}

module "audit" {
  log_suffix       = "trail"
  role             = { description = "Reads the trail" }
  tags             = { Team = "security" }
}
HCL
cp workloads.yaml written.yaml
sed -i 's/retention: 14/retention: 90/' workloads.yaml
$TF apply -no-color -auto-approve
$TF apply -no-color -auto-approve -refresh-only
rm live_override.tf
mv written.yaml workloads.yaml
