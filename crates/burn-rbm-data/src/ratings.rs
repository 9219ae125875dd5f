//! The entry points for lists of ratings.

use std::ffi::OsStr;
use std::io::Write;
use std::mem;
use std::path::Path;

use crate::atomic::write_with;
use crate::error::{Result, problem};
use crate::file::load;
use crate::formats::{self, Input};
use crate::read::{STANDARD_INPUT, standard_input};
use crate::source::Location;
use crate::write::id_rows_as_parquet;
use crate::{Listing, RatingList, ReadOptions, Source, csv_field, limits};

/// Reads rows of a user, an item and a rating from a text table, a sheet, a Parquet file or an array.
///
/// Cells may also be separated by `::`. Under a header the columns are found by names such as
/// `userId`, `movie` and `stars`, or by those of two [known columns](ReadOptions::with_known_columns).
/// Otherwise they are the first three, and a fourth, such as a time, is ignored. Of the other
/// options, the header, the encoding, the gap value and the ignored columns apply.
///
/// ```
/// use burn_rbm_data::{Listing, ReadOptions, read_rating_bytes};
///
/// let text = b"ann::007::4.5::978300760\nbob::007::2::978302109\n";
/// let list = read_rating_bytes("ratings.dat", text, Listing::Ratings, &ReadOptions::default())?;
/// assert_eq!(list.items(), ["007"]);
/// assert_eq!(list.ratings(), [4.5, 2.0]);
/// # Ok::<(), burn_rbm_data::Error>(())
/// ```
pub fn read_ratings(
    source: &Source,
    listing: Listing,
    options: &ReadOptions,
) -> Result<RatingList> {
    let name = source.to_string();
    match &source.0 {
        Location::File(file) => {
            let input = Input {
                bytes: &load(&file.path, limits::FILE_BYTES)?,
                array: file.array.as_deref(),
                options,
            };
            named(&name, input, listing)
        }
        Location::StandardInput => {
            read_rating_bytes(STANDARD_INPUT, &standard_input()?, listing, options)
        }
        Location::Named(..) => Err(problem!("this set is no list of ratings").in_file(name)),
    }
}

/// Like [`read_ratings`], for the contents of a file. Messages call it `name`.
pub fn read_rating_bytes(
    name: &str,
    bytes: &[u8],
    listing: Listing,
    options: &ReadOptions,
) -> Result<RatingList> {
    let input = Input {
        bytes,
        array: None,
        options,
    };
    named(name, input, listing)
}

fn named(name: &str, input: Input, listing: Listing) -> Result<RatingList> {
    let mut list = formats::rating_list(input, listing).map_err(|problem| problem.in_file(name))?;
    for notice in &mut list.notices {
        *notice = mem::take(notice).at(name);
    }
    Ok(list)
}

/// Writes a CSV or Parquet file atomically. Each row has its `IDS`, which stay text, and then its numbers.
pub fn write_id_rows<'a, const IDS: usize, Numbers: AsRef<[f32]>>(
    path: &Path,
    names: &[impl AsRef<str>],
    rows: impl IntoIterator<Item = ([&'a str; IDS], Numbers)>,
) -> Result<()> {
    let is_parquet = |extension: &OsStr| extension.eq_ignore_ascii_case("parquet");
    if path.extension().is_some_and(is_parquet) {
        let rows = Vec::from_iter(rows);
        return write_with(path, |out| {
            out.write_all(&id_rows_as_parquet(names, &rows)?)
        });
    }
    write_with(path, |out| {
        let names = Vec::from_iter(names.iter().map(|name| csv_field(name.as_ref())));
        writeln!(out, "{}", names.join(","))?;
        for (ids, numbers) in rows {
            write!(out, "{}", ids.map(csv_field).join(","))?;
            for number in numbers.as_ref() {
                write!(out, ",{number}")?;
            }
            writeln!(out)?;
        }
        Ok(())
    })
}
