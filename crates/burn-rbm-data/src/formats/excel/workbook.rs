//! Opening a workbook, and choosing its sheet.

use std::io::Cursor;

use calamine::{DataType, Reader, SheetType, SheetVisible, Xlsx, XlsxError};
use zip::ZipArchive;

use super::sheet::{Sheet, SheetBuilder};
use crate::error::{Parsed, Problem, listed, problem, quoted};
use crate::formats::{Input, compression};
use crate::limits;

type Workbook<'a> = Xlsx<Cursor<&'a [u8]>>;

pub(super) fn is_one(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04")
        && ZipArchive::new(Cursor::new(bytes))
            .is_ok_and(|archive| archive.index_for_name("xl/workbook.xml").is_some())
}

pub(super) fn sheet(input: Input) -> Parsed<Sheet> {
    compression::check_archive(input.bytes)?;
    let mut workbook = Xlsx::new(Cursor::new(input.bytes)).map_err(damaged)?;
    let name = choose(&mut workbook, input.array)?;
    let mut cells = workbook.worksheet_cells_reader(&name).map_err(damaged)?;
    let mut builder = SheetBuilder::new(limits::inflated_bytes(input.bytes.len()));
    while let Some(cell) = cells.next_cell_with_formula_metadata().map_err(damaged)? {
        builder.push(&cell)?;
    }
    builder.finish()
}

/// Without a name, the only sheet that is shown and holds anything.
fn choose(workbook: &mut Workbook, wanted: Option<&str>) -> Parsed<String> {
    let mut sheets = workbook.sheets_metadata().to_vec();
    sheets.retain(|sheet| sheet.typ == SheetType::WorkSheet);
    if let Some(wanted) = wanted {
        let found = sheets.iter().find(|sheet| sheet.name == wanted);
        return found.map(|sheet| sheet.name.clone()).ok_or_else(|| {
            let names = listed(sheets.iter().map(|sheet| quoted(&sheet.name)));
            problem!("there is no sheet {}; it holds {names}", quoted(wanted))
        });
    }
    let mut filled = Vec::new();
    for sheet in sheets {
        if sheet.visible == SheetVisible::Visible && is_filled(workbook, &sheet.name)? {
            filled.push(sheet.name);
        }
    }
    match &filled[..] {
        [] => Err(problem!(
            "its sheets are empty or hidden; choose a hidden one as FILE:SHEET"
        )),
        [only] => Ok(only.clone()),
        _ => Err(problem!(
            "it holds several sheets: {}; choose one as FILE:SHEET",
            listed(filled.iter().map(|name| quoted(name)))
        )),
    }
}

fn is_filled(workbook: &mut Workbook, name: &str) -> Parsed<bool> {
    let mut cells = workbook.worksheet_cells_reader(name).map_err(damaged)?;
    while let Some(cell) = cells.next_cell_with_formula_metadata().map_err(damaged)? {
        if !cell.value.is_empty() || cell.formula.is_some() {
            return Ok(true);
        }
    }
    Ok(false)
}

fn damaged(error: XlsxError) -> Problem {
    problem!("the workbook is damaged ({error}); save it again, or as CSV")
}
