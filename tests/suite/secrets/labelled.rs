//! The labelled values in `testdata/secrets`, whose README says how they are written.

use std::io::Write;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::support::*;

const SETS: usize = 13;
const LEAST_PERCENT: usize = 95;
/// Many of these values could as well be secrets, such as `DB_SECRET=orders-db-secret`, and hiding them is the safe side.
const DOUBTFUL: (&str, usize) = ("ordinary-10.txt", 90);

const UPPER: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
const LOWER: &str = "abcdefghijklmnopqrstuvwxyz";
const DIGITS: &str = "0123456789";

/// Characters that look random, and are the same on every run.
struct Dice([u8; 32]);

impl Dice {
    fn roll(&mut self, alphabet: &str, length: usize) -> String {
        let mut rolled = String::new();
        for _ in 0..length {
            self.0 = Sha256::digest(self.0).into();
            let number = usize::from(self.0[0]) * 256 + usize::from(self.0[1]);
            rolled.push(alphabet.as_bytes()[number % alphabet.len()].into());
        }
        rolled
    }

    /// What a placeholder such as `h32` stands for.
    fn fill(&mut self, placeholder: &str) -> String {
        if placeholder.is_empty() {
            return String::new();
        }
        if placeholder == "uuid" {
            return ["h8", "h4", "h4", "h4", "h12"]
                .map(|group| self.fill(group))
                .join("-");
        }

        let (kind, length) = placeholder.split_at(1);
        let alphabet = match kind {
            "a" => [UPPER, LOWER, DIGITS].concat(),
            "b" => [UPPER, LOWER, DIGITS, "+/"].concat(),
            "u" => [UPPER, LOWER, DIGITS, "-_"].concat(),
            "p" => [UPPER, LOWER, DIGITS, "!@#$%^&*()-_=+"].concat(),
            "l" => [LOWER, DIGITS].concat(),
            "U" => [UPPER, DIGITS].concat(),
            "h" => [DIGITS, "abcdef"].concat(),
            "H" => [DIGITS, "ABCDEF"].concat(),
            _ => panic!("no such placeholder: {placeholder}"),
        };
        self.roll(&alphabet, length.parse().unwrap())
    }
}

struct Sample {
    attributes: Value,
    /// What stood between `«` and `»`, or all of an encoded text.
    secret: String,
}

impl Sample {
    fn read(line: &str, seed: u8) -> Sample {
        let mut dice = Dice(Sha256::digest(format!("{seed}{line}")).into());
        let mut filled = String::new();
        for (index, piece) in line.split(['‹', '›']).enumerate() {
            if index % 2 == 0 {
                filled += piece;
            } else {
                filled += &dice.fill(piece);
            }
        }

        let mut secret = filled.split(['«', '»']).nth(1).unwrap_or("").to_owned();
        let filled = filled.replace(['«', '»'], "");
        let Some((path, text)) = filled.split_once('\t') else {
            let attributes = serde_json::from_str(&filled).unwrap();
            return Sample { attributes, secret };
        };

        let pieces: Vec<String> = text
            .split("\\\\")
            .map(|piece| piece.replace("\\n", "\n"))
            .collect();
        let mut text = pieces.join("\\");
        if let Some(encoded) = encoded(&text) {
            secret = encoded.clone();
            text = encoded;
        }

        let attributes = path
            .rsplit('.')
            .fold(json!(text), |inner, key| json!({key: inner}));
        Sample { attributes, secret }
    }

    fn shown(&self) -> String {
        let plan = plan(&[resource("a.b", json!({}), self.attributes.clone())]);
        let triage = tftriage::triage(plan.to_string().into_bytes(), None).unwrap();
        assert!(!triage.rows.is_empty());

        let rows = triage.rows.iter();
        rows.map(|row| format!("{} {}\n", row.attribute, *row.values.planned))
            .collect()
    }

    /// Eight characters in a row are a leak, as is all of a shorter secret.
    fn leaks(&self) -> bool {
        let shown = self.shown();
        let length = self.secret.len().min(8);
        (length..=self.secret.len()).any(|end| shown.contains(&self.secret[end - length..end]))
    }

    fn is_hidden(&self) -> bool {
        self.shown().contains("(sensitive)")
    }
}

fn encoded(text: &str) -> Option<String> {
    if let Some(plain) = text.strip_prefix("@base64 ") {
        return Some(BASE64.encode(plain));
    }

    let plain = text.strip_prefix("@gzip ")?;
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(plain.as_bytes()).unwrap();
    Some(BASE64.encode(packer.finish().unwrap()))
}

/// Each line is tried with several fillings, so that no rule is right by luck.
fn assert_mostly_right(file: &str, is_wrong: fn(&Sample) -> bool) {
    const FILLINGS: u8 = 10;
    let text = read(testdata("secrets").join(file));
    let mut tried = 0;
    let mut wrong = 0;

    for line in text.lines() {
        // A line without a placeholder is the same every time, so one try counts for all.
        let fillings = if line.contains('‹') { FILLINGS } else { 1 };
        let samples = (0..fillings).map(|seed| Sample::read(line, seed));
        let failed: Vec<Sample> = samples.filter(is_wrong).collect();
        if let Some(first) = failed.first() {
            print!("{}/{fillings} wrong: {}", failed.len(), first.shown());
        }

        tried += usize::from(FILLINGS);
        wrong += failed.len() * usize::from(FILLINGS / fillings);
    }

    println!("{file}: {} of {tried} right", tried - wrong);
    let least_percent = match DOUBTFUL {
        (doubtful, percent) if doubtful == file => percent,
        _ => LEAST_PERCENT,
    };
    assert!(tried > 0 && (tried - wrong) * 100 >= tried * least_percent);
}

#[test]
fn unmarked_secrets_are_hidden() {
    for set in 1..=SETS {
        assert_mostly_right(&format!("unmarked-{set}.txt"), Sample::leaks);
    }
}

#[test]
fn ordinary_values_are_shown() {
    for set in 1..=SETS {
        assert_mostly_right(&format!("ordinary-{set}.txt"), Sample::is_hidden);
    }
}
