//! `format` and `formatlist`.

use bigdecimal::num_traits::Signed;
use unicode_segmentation::UnicodeSegmentation;

use super::arguments::{flag, number, text};
use super::encoding::json_text;
use super::number::Number;
use super::outcome::{Failure, MOST_BYTES, Outcome, ResultSize, known_if, require, string};
use super::strings::length;
use crate::model::Value;

/// Numbers are not written with more places than this.
const MOST_PLACES: usize = 100;

/// One `%…` of a format: `%-8.2[1]f` has every part.
struct Verb<'f> {
    flags: &'f str,
    width: usize,
    precision: Option<usize>,
    /// Which argument, from 1.
    position: Option<usize>,
    letter: char,
}

fn take_while<'f>(rest: &mut &'f str, is_wanted: fn(char) -> bool) -> &'f str {
    let (taken, after) = rest.split_at(rest.len() - rest.trim_start_matches(is_wanted).len());
    *rest = after;
    taken
}

fn take_number(rest: &mut &str) -> Result<usize, Failure> {
    match take_while(rest, |letter| letter.is_ascii_digit()) {
        "" => Ok(0),
        digits => digits.parse().map_err(|_| Failure::NotKnown),
    }
}

impl<'f> Verb<'f> {
    /// Reads what follows a `%`.
    fn take(rest: &mut &'f str) -> Result<Verb<'f>, Failure> {
        let flags = take_while(rest, |letter| "0#-+ ".contains(letter));
        let width = take_number(rest)?;
        known_if(width <= MOST_BYTES)?;

        let mut precision = None;
        if let Some(after) = rest.strip_prefix('.') {
            *rest = after;
            precision = Some(take_number(rest)?);
        }

        let mut position = None;
        if let Some(after) = rest.strip_prefix('[') {
            *rest = after;
            position = Some(take_number(rest)?);
            *rest = rest.strip_prefix(']').ok_or(Failure::Invalid)?;
        }

        let letter = rest.chars().next().ok_or(Failure::Invalid)?;
        *rest = &rest[letter.len_utf8()..];
        Ok(Verb {
            flags,
            width,
            precision,
            position,
            letter,
        })
    }

    fn write(&self, value: &Value) -> Result<String, Failure> {
        require(self.letter == 'v' || *value != Value::Null)?;

        match self.letter {
            'v' => Ok(self.pad(self.default_form(value)?)),
            't' => Ok(flag(value)?.to_string()),
            's' => Ok(self.pad(self.shorten(&text(value)?))),
            'q' => Ok(self.pad(json_text(&string(self.shorten(&text(value)?)))?)),
            'd' | 'b' | 'o' | 'x' | 'X' | 'f' => self.numeral(value),
            'e' | 'E' | 'g' | 'G' => Err(Failure::NotKnown),
            _ => Err(Failure::Invalid),
        }
    }

    /// What `%v` writes.
    fn default_form(&self, value: &Value) -> Result<String, Failure> {
        match value {
            _ if self.flags.contains('#') => json_text(value),
            Value::String(text) => Ok(text.to_string()),
            Value::Number(_) => {
                // Large and tiny numbers get an exponent.
                let digits = text(value)?;
                let unsigned = digits.trim_start_matches('-');
                let before_point = unsigned.find('.').unwrap_or(unsigned.len());
                known_if(before_point <= 6 && !unsigned.starts_with("0.0000"))?;
                Ok(digits.into_owned())
            }
            _ => json_text(value),
        }
    }

    fn shorten(&self, text: &str) -> String {
        match self.precision {
            None | Some(0) => text.to_owned(),
            Some(most) => text.graphemes(true).take(most).collect(),
        }
    }

    fn pad(&self, text: String) -> String {
        let filler = if self.flags.contains('0') { "0" } else { " " };
        let padding = filler.repeat(self.width.saturating_sub(length(&text)));
        if self.flags.contains('-') {
            text + &padding
        } else {
            padding + &text
        }
    }

    fn numeral(&self, value: &Value) -> Result<String, Failure> {
        let number = number(value)?;
        known_if(!self.flags.contains('#'))?;
        known_if(!(self.flags.contains('-') && self.flags.contains('0')))?;

        let digits = self.digits(&number)?;
        let sign = self.sign(&number);

        // Zeros go between the sign and the digits.
        if self.flags.contains('0') {
            let zeros = self.width.saturating_sub(sign.len() + digits.len());
            return Ok(format!("{sign}{}{digits}", "0".repeat(zeros)));
        }
        Ok(self.pad(format!("{sign}{digits}")))
    }

    fn digits(&self, number: &Number) -> Result<String, Failure> {
        if self.letter == 'f' {
            let places = self.precision.unwrap_or(6);
            known_if(places <= MOST_PLACES)?;
            return Ok(number.with_places(places as i64).abs().to_plain_string());
        }

        let magnitude = number.whole().ok_or(Failure::Invalid)?.abs();
        known_if(self.precision.is_none())?;
        Ok(match self.letter {
            'b' => format!("{magnitude:b}"),
            'o' => format!("{magnitude:o}"),
            'x' => format!("{magnitude:x}"),
            'X' => format!("{magnitude:X}"),
            _ => magnitude.to_string(),
        })
    }

    fn sign(&self, number: &Number) -> &'static str {
        if number.exact().is_negative() {
            "-"
        } else if self.flags.contains('+') {
            "+"
        } else if self.flags.contains(' ') {
            " "
        } else {
            ""
        }
    }
}

/// The format with each verb replaced by its value: `%s-%03d` with `"a"` and `7` gives `a-007`.
fn fill(format: &str, values: &[&Value]) -> Outcome<'static> {
    let mut filled = String::new();
    let mut rest = format;
    let mut position = 0;
    let mut highest_used = 0;

    while let Some((before, after)) = rest.split_once('%') {
        filled.push_str(before);
        rest = after;
        if let Some(after) = rest.strip_prefix('%') {
            filled.push('%');
            rest = after;
            continue;
        }

        let verb = Verb::take(&mut rest)?;
        position = verb.position.unwrap_or(position + 1);
        highest_used = highest_used.max(position);
        require((1..=values.len()).contains(&position))?;

        filled.push_str(&verb.write(values[position - 1])?);
        known_if(filled.len() <= MOST_BYTES)?;
    }

    require(highest_used == values.len())?;
    Ok(string(filled + rest))
}

pub fn format<'a>(arguments: &[Value<'a>]) -> Outcome<'a> {
    let values: Vec<&Value> = arguments[1..].iter().collect();
    fill(&text(&arguments[0])?, &values)
}

/// `format` once for each element of the lists among the arguments. Any other argument is repeated.
pub fn formatlist<'a>(arguments: &[Value<'a>]) -> Outcome<'a> {
    let format = text(&arguments[0])?;
    let columns = &arguments[1..];

    let lists = columns.iter().filter(|column| column.is_list());
    let mut lengths = lists.map(|list| list.elements().len());
    let rows = lengths.next().unwrap_or(1);
    require(lengths.all(|length| length == rows))?;

    let mut results = Vec::new();
    let mut size = ResultSize::default();
    for row in 0..rows {
        let values: Vec<&Value> = columns
            .iter()
            .map(|column| column.elements().get(row).unwrap_or(column))
            .collect();
        let result = fill(&format, &values)?;
        size.add(&result)?;
        results.push(result);
    }
    Ok(Value::List(results))
}
