//! Dates and times as words, which are spelled as a sheet's are.

pub(super) const SECOND: i128 = 1_000_000_000;
pub(super) const DAY: i128 = 86_400 * SECOND;

/// The days of 400 years, after which the calendar repeats.
const ERA: i128 = 146_097;

/// The days from 1 March of the year 0 to 1970. A year that starts in March has its leap day last.
const EPOCH: i128 = 719_468;

/// The moment so many nanoseconds after the start of 1970. Midnight is a plain date.
pub(super) fn moment(nanoseconds: i128) -> String {
    let days = nanoseconds.div_euclid(DAY) + EPOCH;
    let mut year = (400 * days).div_euclid(ERA) + 1;
    while first_day(year) > days {
        year -= 1;
    }
    let day_of_year = days - first_day(year);
    let months = (5 * day_of_year + 2) / 153;
    let day = day_of_year - days_before(months) + 1;
    let month = (months + 2) % 12 + 1;
    let date = format!("{:04}-{month:02}-{day:02}", year + i128::from(month <= 2));
    match nanoseconds.rem_euclid(DAY) {
        0 => date,
        rest => format!("{date} {}", clock(rest)),
    }
}

/// The time so many nanoseconds after midnight.
pub(super) fn clock(nanoseconds: i128) -> String {
    let seconds = nanoseconds / SECOND;
    let whole = format!(
        "{:02}:{:02}:{:02}",
        seconds / 3600,
        seconds / 60 % 60,
        seconds % 60
    );
    match nanoseconds % SECOND {
        0 => whole,
        rest => format!("{whole}.{rest:09}")
            .trim_end_matches('0')
            .to_owned(),
    }
}

/// Undoes [`moment`].
pub(super) fn parse_moment(text: &str) -> Option<i128> {
    let (date, time) = text.split_once(' ').unwrap_or((text, "0:0:0"));
    let [year, month, day] = three_numbers(date, '-')?;
    let first = first_day(year - i128::from(month <= 2));
    let days = first + days_before((month + 9) % 12) + day - 1;
    Some((days - EPOCH) * DAY + parse_clock(time)?)
}

/// Undoes [`clock`].
pub(super) fn parse_clock(text: &str) -> Option<i128> {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    let [hours, minutes, seconds] = three_numbers(whole, ':')?;
    let rest: u32 = format!("{fraction:0<9.9}").parse().ok()?;
    Some((3600 * hours + 60 * minutes + seconds) * SECOND + i128::from(rest))
}

fn three_numbers(text: &str, separator: char) -> Option<[i128; 3]> {
    let number = |part: &str| part.parse::<u32>().ok().map(i128::from);
    Option::<Vec<_>>::from_iter(text.split(separator).map(number))?
        .try_into()
        .ok()
}

/// The number of 1 March of this year.
fn first_day(year: i128) -> i128 {
    365 * year + year.div_euclid(4) - year.div_euclid(100) + year.div_euclid(400)
}

/// The days of so many months from March on.
fn days_before(months: i128) -> i128 {
    (153 * months + 2) / 5
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_days_are_those_of_a_calendar() {
        // 1 January 1896 lay so many days before 1970.
        let mut days = -27_028;
        for year in 1896..2105 {
            let is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
            let lengths = [
                31,
                28 + i32::from(is_leap),
                31,
                30,
                31,
                30,
                31,
                31,
                30,
                31,
                30,
                31,
            ];
            for (month, length) in (1..).zip(lengths) {
                for day in 1..=length {
                    let date = format!("{year}-{month:02}-{day:02}");
                    assert_eq!(moment(days * DAY), date);
                    assert_eq!(parse_moment(&date), Some(days * DAY));
                    days += 1;
                }
            }
        }
        assert_eq!(moment(-SECOND / 4), "1969-12-31 23:59:59.75");
        assert_eq!(parse_moment("1969-12-31 23:59:59.75"), Some(-SECOND / 4));
    }
}
