//! Formats the records that `printf` has left, by OpenCL C's rules.

use fish_printf::{Arg, ToArg, printf_c_locale};
use lowerdb_launch::interface::Printed;

use crate::Report;
use crate::variables::Variables;

pub(crate) fn report(buffer: &[u8], variables: Variables) -> Report {
    let words: Vec<_> = buffer.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word)).collect();
    let (mut rest, mut printed, mut warnings) = (&words[1..], String::new(), Vec::new());
    if words[0] as u32 as usize > rest.len() {
        warnings.push(format!("the buffer of `printf` was full at {} MiB, and later output is lost", rest.len() >> 17));
    }
    let mut misfits = 0;
    while let Some([_, format, arguments @ ..]) = rest.first().and_then(|&length| rest.split_off(..length as usize)) {
        misfits += u32::from(print(&mut printed, variables, *format, arguments).is_none());
    }
    if misfits > 0 {
        warnings.push(format!(
            "in {misfits} of the calls of `printf` the arguments do not fit the format, so those are cut"
        ));
    }
    Report { printed, warnings, trap: None }
}

fn print(text: &mut String, variables: Variables, format: u64, mut arguments: &[u64]) -> Option<()> {
    let format = variables.string(format)?;
    let mut rest = format.as_str();
    while let Some((plain, after)) = rest.split_once('%') {
        text.push_str(plain);
        let (middle, end) = after.split_at(after.find(|it: char| !"-+ #.vhljzt".contains(it) && !it.is_ascii_digit())?);
        let conversion = end.chars().next()?;
        rest = &end[conversion.len_utf8()..];
        if conversion == '%' {
            text.push('%');
            continue;
        }
        let (style, modifiers) = middle.split_at(middle.find(char::is_alphabetic).unwrap_or(middle.len()));
        let kind = Printed::from_word(*arguments.split_off_first()?);
        // A narrow scalar has been promoted, and is cut again.
        let stated_bits = [("hh", 8), ("h", 16)].into_iter().find(|it| modifiers == it.0).map_or(64, |it| it.1);
        for (lane, &bits) in arguments.split_off(..usize::from(kind.lanes))?.iter().enumerate() {
            text.extend((lane > 0).then_some(','));
            let unused = 64 - kind.bits.clamp(1, stated_bits);
            let argument = match (conversion, kind.is_float, kind.bits) {
                (_, true, 16) => half::f16::from_bits(bits as u16).to_f64().to_arg(),
                (_, true, 32) => f64::from(f32::from_bits(bits as u32)).to_arg(),
                (_, true, _) => f64::from_bits(bits).to_arg(),
                ('s', ..) => Arg::String(variables.string(bits)?),
                ('c', ..) => char::from(bits as u8).to_arg(),
                ('d' | 'i', ..) => ((bits << unused) as i64 >> unused).to_arg(),
                _ => (bits << unused >> unused).to_arg(),
            };
            printf_c_locale(text, format!("%{style}{conversion}").as_str(), &mut [argument]).ok()?;
        }
    }
    text.push_str(rest);
    Some(())
}
