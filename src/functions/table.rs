//! The one table of functions.

use std::ops::RangeInclusive;

use bigdecimal::num_traits::Signed;
use md5::Md5;
use num_rational::BigRational;
use sha1::Sha1;
use sha2::{Sha256, Sha512};

use super::convert::{Primitive, convert, tolist, tomap};
use super::encoding::{base64_digest, hex_digest};
use super::numeric::exactly;
use super::outcome::{Failure, Outcome, apply, require};
use super::strings::{of_one, part, test};
use super::{cidr, collections, encoding, format, numeric, patterns, sets, strings, yaml};
use crate::model::Value;

type Implementation = for<'a> fn(&[Value<'a>]) -> Outcome<'a>;

const MANY: usize = usize::MAX;

/// Each function's name, how many arguments it takes, and its body. Sorted by name.
#[rustfmt::skip]
pub(super) const FUNCTIONS: &[(&str, RangeInclusive<usize>, Implementation)] = &[
    ("abs", 1..=1, |args| exactly(args, BigRational::abs)),
    ("alltrue", 1..=1, collections::alltrue),
    ("anytrue", 1..=1, collections::anytrue),
    ("base64decode", 1..=1, encoding::base64decode),
    ("base64encode", 1..=1, |args| of_one(args, encoding::base64encode)),
    ("base64sha256", 1..=1, |args| of_one(args, base64_digest::<Sha256>)),
    ("base64sha512", 1..=1, |args| of_one(args, base64_digest::<Sha512>)),
    ("basename", 1..=1, strings::basename),
    ("ceil", 1..=1, |args| exactly(args, BigRational::ceil)),
    ("chomp", 1..=1, |args| of_one(args, |text| text.trim_end_matches(['\r', '\n']).into())),
    ("chunklist", 2..=2, collections::chunklist),
    ("cidrhost", 2..=2, cidr::cidrhost),
    ("cidrnetmask", 1..=1, cidr::cidrnetmask),
    ("cidrsubnet", 3..=3, cidr::cidrsubnet),
    ("cidrsubnets", 1..=MANY, cidr::cidrsubnets),
    ("coalesce", 1..=MANY, collections::coalesce),
    ("coalescelist", 1..=MANY, collections::coalescelist),
    ("compact", 1..=1, collections::compact),
    ("concat", 1..=MANY, collections::concat),
    ("contains", 2..=2, collections::contains),
    ("csvdecode", 1..=1, encoding::csvdecode),
    ("dirname", 1..=1, strings::dirname),
    ("distinct", 1..=1, collections::distinct),
    ("element", 2..=2, collections::element),
    ("endswith", 2..=2, |args| test(args, |text, end| text.ends_with(end))),
    ("flatten", 1..=1, collections::flatten),
    ("floor", 1..=1, |args| exactly(args, BigRational::floor)),
    ("format", 1..=MANY, format::format),
    ("formatlist", 1..=MANY, format::formatlist),
    ("indent", 2..=2, strings::indent),
    ("index", 2..=2, collections::index),
    ("join", 2..=MANY, strings::join),
    ("jsondecode", 1..=1, encoding::jsondecode),
    ("jsonencode", 1..=1, encoding::jsonencode),
    ("keys", 1..=1, collections::keys),
    ("length", 1..=1, collections::length),
    ("lookup", 2..=3, collections::lookup),
    ("lower", 1..=1, strings::lower),
    ("matchkeys", 3..=3, collections::matchkeys),
    ("max", 1..=MANY, numeric::max),
    ("md5", 1..=1, |args| of_one(args, hex_digest::<Md5>)),
    ("merge", 0..=MANY, collections::merge),
    ("min", 1..=MANY, numeric::min),
    ("one", 1..=1, collections::one),
    ("parseint", 2..=2, numeric::parseint),
    ("pow", 2..=2, numeric::pow),
    ("range", 1..=3, numeric::range),
    ("regex", 2..=2, patterns::regex),
    ("regexall", 2..=2, patterns::regexall),
    ("replace", 3..=3, patterns::replace),
    ("reverse", 1..=1, collections::reverse),
    ("setintersection", 1..=MANY, sets::setintersection),
    ("setproduct", 2..=MANY, sets::setproduct),
    ("setsubtract", 2..=2, sets::setsubtract),
    ("setunion", 1..=MANY, sets::setunion),
    ("sha1", 1..=1, |args| of_one(args, hex_digest::<Sha1>)),
    ("sha256", 1..=1, |args| of_one(args, hex_digest::<Sha256>)),
    ("sha512", 1..=1, |args| of_one(args, hex_digest::<Sha512>)),
    ("signum", 1..=1, numeric::signum),
    ("slice", 3..=3, collections::slice),
    ("sort", 1..=1, collections::sort),
    ("split", 2..=2, strings::split),
    ("startswith", 2..=2, |args| test(args, |text, start| text.starts_with(start))),
    ("strcontains", 2..=2, |args| test(args, |text, sought| text.contains(sought))),
    ("strrev", 1..=1, |args| of_one(args, strings::strrev)),
    ("substr", 3..=3, strings::substr),
    ("sum", 1..=1, numeric::sum),
    ("title", 1..=1, strings::title),
    ("tobool", 1..=1, |args| convert(&args[0], Primitive::Bool)),
    ("tolist", 1..=1, tolist),
    ("tomap", 1..=1, tomap),
    ("tonumber", 1..=1, |args| convert(&args[0], Primitive::Number)),
    ("toset", 1..=1, sets::toset),
    ("tostring", 1..=1, |args| convert(&args[0], Primitive::String)),
    ("transpose", 1..=1, collections::transpose),
    ("trim", 2..=2, |args| part(args, |text, cut| Some(text.trim_matches(|letter| cut.contains(letter))))),
    ("trimprefix", 2..=2, |args| part(args, |text, start| text.strip_prefix(start))),
    ("trimspace", 1..=1, |args| of_one(args, |text| text.trim().into())),
    ("trimsuffix", 2..=2, |args| part(args, |text, end| text.strip_suffix(end))),
    ("upper", 1..=1, strings::upper),
    ("urlencode", 1..=1, |args| of_one(args, encoding::urlencode)),
    ("values", 1..=1, collections::values),
    ("yamldecode", 1..=1, yaml::yamldecode),
    ("yamlencode", 1..=1, yaml::yamlencode),
    ("zipmap", 2..=2, collections::zipmap),
];

/// A function's name without `core::`, a namespace in which every built-in function also is.
pub fn short_name(name: &str) -> &str {
    name.strip_prefix("core::").unwrap_or(name)
}

/// What Terraform gives for this call. A function that is not in the table, or an argument that is
/// not wholly known, gives [`Failure::NotKnown`].
pub fn call<'a>(name: &str, arguments: &[Value<'a>]) -> Outcome<'a> {
    let found = FUNCTIONS.binary_search_by_key(&short_name(name), |function| function.0);
    let (_, arity, body) = &FUNCTIONS[found.map_err(|_| Failure::NotKnown)?];

    require(arity.contains(&arguments.len()))?;
    apply(arguments, body)
}

/// Whether the result is a set. That of `setproduct` is one only if an argument is, and must then
/// go through `toset` to get a set's order.
pub fn returns_set(name: &str, is_given_a_set: bool) -> bool {
    match short_name(name) {
        "toset" | "setunion" | "setintersection" | "setsubtract" => true,
        "setproduct" => is_given_a_set,
        _ => false,
    }
}

/// Whether a set among the arguments is an error, which [`call`] cannot see.
pub fn refuses_sets(name: &str) -> bool {
    ["coalescelist", "concat", "element", "index", "slice"].contains(&short_name(name))
}
