//! The indices and headers that pandas and R write.

use burn_rbm_data::{Header, KnownColumn};

use crate::support::*;

const VALUES: [f32; 6] = [1.5, -3.0, 2.5, -4.0, 4.5, -7.0];

/// The table that has this header above [`VALUES`], with these cells before each row.
fn frame(header: &str, starts: [&str; 3], delimiter: &str) -> String {
    let rows = starts.iter().zip(VALUES.chunks(2));
    let rows = rows.map(|(start, row)| format!("{start}{},{}\n", row[0], row[1]));
    format!("{header}\n{}", String::from_iter(rows)).replace(',', delimiter)
}

#[track_caller]
fn assert_frame(text: &str, names: [&str; 2], last_id: Option<&str>) {
    let dataset = read_table(text, &lenient());
    assert_eq!(dataset.matrix().to_vec(), VALUES, "{text}");
    assert_eq!(dataset.column_names().unwrap(), names, "{text}");
    assert_eq!(dataset.ids().and_then(|ids| ids.get(2)), last_id, "{text}");
    // The model that is trained on it reads it too.
    let known = names.map(|name| KnownColumn::new(Some(name.into()), None));
    let again = read_table(text, &lenient().with_known_columns(known.to_vec()));
    assert_eq!(again.matrix().to_vec(), VALUES, "{text}");
}

#[test]
fn any_numbers_may_label_the_columns_beside_an_index() {
    for delimiter in [",", ";", "\t", " "] {
        for names in [["0", "2"], ["7", "3"], ["2019", "2020"], ["0.5", "0.25"]] {
            let header = format!(",{}", names.join(","));
            assert_frame(
                &frame(&header, ["0,", "1,", "2,"], delimiter),
                names,
                Some("2"),
            );
        }
    }
    let dated = frame(",4,9", ["2024-01-01,", "2024-01-02,", "2024-01-03,"], ",");
    assert_frame(&dated, ["4", "9"], Some("2024-01-03"));

    let rows = String::from_iter((0..30).map(|row| format!("{},1,0,{}\n", row * 7 % 31, row % 2)));
    let shuffled = read_table(&format!(",0,2,3\n{rows}"), &lenient());
    assert_eq!(shuffled.column_names().unwrap(), ["0", "2", "3"]);
    assert_eq!(shuffled.matrix().rows(), 30);
}

#[test]
fn an_empty_corner_may_be_a_gap() {
    for text in [
        ",1,0\n1,0,1\n0,1,1\n1,1,0\n",
        ",0.3,0.1\n0.7,0.2,0.4\n0.1,0.5,0.9\n0.4,0.6,0.2\n",
    ] {
        assert_eq!(read_table(text, &lenient()).matrix().rows(), 4);
    }
    let doubtful = ",5,30\n170,4,22\n181,6,41\n165,5,28\n";
    assert_refused(
        doubtful,
        &lenient(),
        "could be a header or data; pass `Header::",
    );
}

#[test]
fn numbers_that_are_unlike_the_rows_below_need_the_flag() {
    let rows = |cell: fn(usize) -> String| {
        let row =
            |row: usize| Vec::from_iter((0..3).map(|column| cell((3 * row + column).pow(2) % 23)));
        String::from_iter((0..20).map(|index| row(index).join(",") + "\n"))
    };
    for text in [
        format!("0,2,3\n{}", rows(|n| format!("{n}.5"))),
        format!("0,2,3\n{}", rows(|n| (n % 2).to_string())),
        format!("2019,2020,2021\n{}", rows(|n| (n * 200).to_string())),
        format!("400.5,402.1,410.7\n{}", rows(|n| format!("0.{n}"))),
    ] {
        assert_refused(&text, &lenient(), "line 1");
        assert_refused(&text, &lenient(), "`Header::Present`");
        let named = read_table(&text, &lenient().with_header(Header::Present));
        assert_eq!(named.matrix().rows(), 20);
        let (_, body) = text.split_once('\n').unwrap();
        assert_eq!(read_table(body, &lenient()).matrix().rows(), 20);
    }
}

#[test]
fn dropped_columns_leave_a_header_but_an_outlier_is_data() {
    let bytes = "200,3,90,41,7\n18,250,6,77,130\n99,0,1,255,20\n";
    assert_refused(
        &format!("0,1,3,4,5\n{bytes}"),
        &lenient(),
        "`Header::Present`",
    );
    let outlier = read_table(&format!("900,700,2000,800,950\n{bytes}"), &lenient());
    assert_eq!(outlier.matrix().rows(), 4);
}

#[test]
fn a_header_that_is_one_name_short_means_row_names() {
    for delimiter in [" ", "\t", ",", ";"] {
        for (header, starts) in [
            ("\"x\",\"y\"", ["\"2\",", "\"2.1\",", "\"9\","]),
            ("x,y", ["5,", "2,", "9,"]),
            ("x,y", ["ann,", "bob,", "9,"]),
        ] {
            let text = frame(header, starts, delimiter);
            assert_frame(&text, ["x", "y"], Some("9"));
            let told = read_table(&text, &lenient().with_header(Header::Present));
            assert_eq!(told.matrix().to_vec(), VALUES);
        }
    }
    assert_frame(
        &frame(",x,y", ["4,", "4,", "0,"], " "),
        ["x", "y"],
        Some("0"),
    );
    assert_frame(
        &frame(",,x,y", ["a,1,", "a,2,", "b,1,"], " "),
        ["x", "y"],
        Some("b"),
    );
    let single = read_table("\"x\"\n\"2\"\t1.5\n\"5\"\t2.5\n", &lenient());
    assert_eq!(single.matrix().to_vec(), [1.5, 2.5]);
}

#[test]
fn a_short_line_may_be_a_title() {
    let text = frame("My,data", ["0.1,", "0.7,", "0.4,"], " ");
    assert_refused(
        &text,
        &lenient(),
        "`Header::Present` if the first column names the rows",
    );
    for (header, columns) in [(Header::Present, 2), (Header::Absent, 3)] {
        let dataset = read_table(&text, &lenient().with_header(header));
        assert_eq!(dataset.matrix().to_vec().len(), 3 * columns);
    }
    let bits = read_table("My data\n1 0 1\n0 1 1\n1 1 0\n", &lenient());
    assert_eq!(bits.matrix().columns(), 3);
}

#[test]
fn no_level_of_an_index_is_a_feature() {
    for (header, starts, id) in [
        (",,x,y", ["a,1,", "a,2,", "b,1,"], "b"),
        (",Unnamed: 0,x,y", ["0,7,", "1,3,", "2,5,"], "2"),
        ("Unnamed: 0.1,Unnamed: 0,x,y", ["0,7,", "1,3,", "2,5,"], "2"),
        ("...1,x,y", ["1,", "2,", "3,"], "3"),
        ("\"\",...1,x,y", ["1,1,", "2,2,", "3,3,"], "3"),
    ] {
        assert_frame(&frame(header, starts, ","), ["x", "y"], Some(id));
    }
    let numbered = frame("Unnamed: 0,3,5", ["7,", "3,", "5,"], ",");
    assert_frame(&numbered, ["3", "5"], Some("5"));
}

#[test]
fn a_model_that_was_trained_on_an_index_still_gets_it() {
    for name in ["", "Unnamed: 0"] {
        let known = [name, "x"].map(|name| KnownColumn::new(Some(name.into()), None));
        let options = lenient().with_known_columns(known.to_vec());
        let dataset = read_table(&format!(",{name},x\n0,7,1\n1,3,0\n"), &options);
        assert_eq!(dataset.matrix().to_vec(), [7.0, 1.0, 3.0, 0.0]);
    }
}

#[test]
fn the_levels_of_a_header_are_joined() {
    for (header, names) in [
        (",a,a\n,2019,2020", ["a 2019", "a 2020"]),
        (",a,b\n,1,1", ["a 1", "b 1"]),
        (",a,a\n,x,y\nwho,,", ["a x", "a y"]),
        ("kind,a,a\nyear,2019,2020", ["a 2019", "a 2020"]),
        ("kind,a,a\npart,x,y\nwho,,", ["a x", "a y"]),
        (",0,0\n,0,1", ["0 0", "0 1"]),
        (",a,a\n,b,b\n,1,2", ["a b 1", "a b 2"]),
    ] {
        assert_frame(&frame(header, ["0,", "1,", "2,"], ","), names, Some("2"));
    }
    assert_frame(&frame("a,a\nx,y", [""; 3], ","), ["a x", "a y"], None);
    for delimiter in [",", " "] {
        let text = frame(",,a,a\n,,1,2", ["p,0,", "p,1,", "q,0,"], delimiter);
        assert_frame(&text, ["a 1", "a 2"], Some("q"));
    }
    let repeated = frame(",,a,a", ["p,0,", "p,1,", "q,0,"], ",");
    assert_eq!(read_table(&repeated, &lenient()).matrix().to_vec(), VALUES);
    let sheet = read_table(",a,,b,\n,1,2,1,2\n,,,,\n0,5,6,7,8\n", &lenient());
    assert_eq!(sheet.column_names().unwrap(), ["a 1", "a 2", "b 1", "b 2"]);
    assert_eq!(sheet.matrix().to_vec(), [5.0, 6.0, 7.0, 8.0]);

    for header in ["a,a,b,b\n1,2,1,2", "a,b,c,d\n2019,2020,2021,2022"] {
        let text = format!("{header}\n{}", "1,4,2,3\n2,3,1,1\n".repeat(3));
        assert_refused(&text, &lenient(), "lines 1 and 2 both look like headers");
        let told = read_table(&text, &lenient().with_header(Header::Present));
        assert_eq!(told.matrix().rows(), 7);
    }
}

#[test]
fn one_or_two_numbered_columns_of_measurements_need_the_flag() {
    for text in [frame("0,1", [""; 3], ","), "0\n170\n181\n165\n".to_owned()] {
        assert_refused(&text, &lenient(), "pass `Header::Present`");
    }
    assert_eq!(read_table("0\n1\n2\n3\n", &lenient()).matrix().rows(), 4);
}

#[test]
fn a_title_may_stand_above_one_column() {
    for text in ["Report\n\nx\n1.5\n2\n", "sep=,\nx\n1.5\n2\n"] {
        let dataset = read_table(text, &lenient());
        assert_eq!(dataset.column_names().unwrap(), ["x"]);
        assert_eq!(dataset.matrix().to_vec(), [1.5, 2.0]);
    }
}
