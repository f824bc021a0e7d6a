//! The table against Terraform's own answers.
