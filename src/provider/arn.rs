//! The fields of an Amazon Resource Name.

/// `arn:PARTITION:SERVICE:REGION:ACCOUNT:RESOURCE`
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Arn<'t> {
    /// The text that was parsed.
    pub written: &'t str,
    /// The same without a final `:*`, which a log group's ARN comes with and without.
    pub(super) whole: &'t str,
    pub(super) partition: &'t str,
    pub service: &'t str,
    pub region: &'t str,
    pub account: &'t str,
    pub resource: &'t str,
}

impl<'t> Arn<'t> {
    pub fn parse(text: &'t str) -> Option<Arn<'t>> {
        let whole = text.strip_suffix(":*").unwrap_or(text);
        let mut fields = whole.strip_prefix("arn:")?.splitn(5, ':');

        Some(Arn {
            written: text,
            whole,
            partition: fields.next()?,
            service: fields.next()?,
            region: fields.next()?,
            account: fields.next()?,
            resource: fields.next()?,
        })
    }
}
