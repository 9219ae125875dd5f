use burn_rbm_data::{
    Header, KnownColumn, Listing, RatingList, ReadOptions, Result, rating_columns,
    read_rating_bytes, write_id_rows,
};
use proptest::prelude::*;

use crate::support::{assert_error, fixture_bytes, gzip, names, npy, options, seeded, zip};

fn read_with(
    bytes: impl AsRef<[u8]>,
    listing: Listing,
    options: &ReadOptions,
) -> Result<RatingList> {
    read_rating_bytes("input", bytes.as_ref(), listing, options)
}

fn read(bytes: impl AsRef<[u8]>) -> Result<RatingList> {
    read_with(bytes, Listing::Ratings, &options())
}

/// Its rows as `user item rating`, between slashes.
fn shown(list: &RatingList) -> String {
    let rows = list.pairs().enumerate().map(|(row, [user, item])| {
        let rating = list.ratings().get(row).map(|rating| format!(" {rating}"));
        let (user, item) = (&list.users()[user], &list.items()[item]);
        format!("{user} {item}{}", rating.unwrap_or_default())
    });
    Vec::from_iter(rows).join("/")
}

const CLEAN: &str = "1 31 2.5/1 7 4/2 31 5";

#[test]
fn every_usual_form_of_a_list_gives_the_same_rows() {
    let dat = "1::31::2.5::978300760\n1::7::4::978302109\n2::31::5::978301968\n";
    let forms = [
        dat,
        "1\t31\t2.5\t881250949\n1\t7\t4\t891717742\n2\t31\t5\t878887116\n",
        "userId,movieId,rating,timestamp\r\n1,31,2.5,964982703\r\n1,7,4.0,964981247\r\n2,31,5.0,9\r\n",
        "1 31 2.5\n1  7 4\n\n2 31 5",
        "\u{feff}Stars;Date;Film ID;User-ID\n2,5;2020-01-01;31;1\n4;2020-01-02;7;1\n;;;\n5;;31;2\n",
        "My export, 2024\n\nitem,user,rating\n31,1,2.5\n7,1,4\n31,2,5\n",
        "Ratings\nwer,was,note\n1,31,2.5\n1,7,4\n2,31,5\n",
        ",user,title,movieId,rating\n0,1,\"A, B\",31,2.5\n1,1,C,7,4\n2,2,\"A, B\",31,5\n",
        ",0,1,2\n0,1,31,2.5\n1,1,7,4\n2,2,31,5\n",
        "\"u\" \"i\" \"r\"\n\"1\" 1 31 2.5\n\"2\" 1 7 4\n\"3\" 2 31 5\n",
        "1,31,2.5,\n1,9,,\n1,7,4,\n3,7,NA,\n2,31,5,\n",
        "user::item::rating\n1::31::2.5\n1::7::4\n2::31::5\n",
    ];
    for form in forms {
        let list = read(form).unwrap_or_else(|error| panic!("{form:?}: {error}"));
        assert_eq!(shown(&list), CLEAN, "{form:?}");
    }
    let values = [1.0, 31.0, 2.5, 1e9, 1.0, 7.0, 4.0, 1e9, 2.0, 31.0, 5.0, 1e9];
    let header = "{'descr': '<f8', 'fortran_order': False, 'shape': (3, 4)}";
    let array = npy(header, &values.map(f64::to_le_bytes).concat());
    let archive = zip(&[("ml/ratings.dat".to_owned(), dat.into())]);
    for bytes in [gzip(dat.as_bytes()), archive, array] {
        assert_eq!(shown(&read(bytes).unwrap()), CLEAN);
    }
}

#[test]
fn a_sheet_is_read_as_its_text_would_be() {
    // It has a title, a margin, an empty row and formulas.
    let list = read(fixture_bytes("excel/report.xlsx")).unwrap();
    assert_eq!(shown(&list), "yes 0,5 0/no -2 1");
}

#[test]
fn ids_stay_text_from_a_file_and_back_to_one() {
    let text = "007,0104257,1\n7,104257,2\n90071992547409931,NA,3\n90071992547409932,=a::b,4\n";
    let list = read(text).unwrap();
    assert_eq!(
        list.users(),
        ["007", "7", "90071992547409931", "90071992547409932"]
    );
    assert_eq!(list.items(), ["0104257", "104257", "NA", "=a::b"]);

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.csv");
    let rows = (list.pairs().zip(list.ratings()))
        .map(|([user, item], &rating)| ([&*list.users()[user], &*list.items()[item]], [rating]));
    write_id_rows(&path, &["user", "item", "rating"], rows).unwrap();
    let written = std::fs::read_to_string(path).unwrap();
    assert!(written.ends_with(",'=a::b,4\n"), "{written}");
    assert_eq!(shown(&read(written).unwrap()), shown(&list));
}

#[test]
fn pairs_keep_every_row_and_find_their_header() {
    let pairs = |text: &str, options: &ReadOptions| {
        shown(&read_with(text, Listing::Pairs, options).unwrap())
    };
    for text in [
        "ann,dune\nbob,it\n",
        "ann::dune\nbob::it\n",
        "ann,dune,\nbob,it,five\n",
        "movie\tuser\ndune\tann\nit\tbob\n",
    ] {
        assert_eq!(pairs(text, &options()), "ann dune/bob it", "{text:?}");
    }
    assert_eq!(pairs("a,b\n1,2\n", &options()), "1 2");
    assert_eq!(pairs("1,2\n", &options()), "1 2");

    let foreign = "was,wer\ndune,ann\n";
    let known = ["wer", "was"].map(|name| KnownColumn::new(Some(name.to_owned()), None));
    assert_eq!(
        pairs(foreign, &options().with_known_columns(known.into())),
        "ann dune"
    );
    assert_eq!(
        pairs(foreign, &options().with_header(Header::Present)),
        "dune ann"
    );
}

#[test]
fn guesses_and_left_out_rows_get_a_notice() {
    let list = read("wer,was,note\n1,2,3\n1,3,\nNaN,2,1\n").unwrap();
    let notices = Vec::from_iter(list.notices().iter().map(ToString::to_string));
    assert!(notices[0].contains("\"note\" as the rating"), "{notices:?}");
    assert_eq!(notices[1], "input: left out 1 row without a rating");
    assert!(notices[2].contains("\"NaN\" as an ID"), "{notices:?}");
    assert!(
        read("user,item,rating\n1,2,3\n")
            .unwrap()
            .notices()
            .is_empty()
    );
}

#[test]
fn what_is_no_list_is_refused_with_the_cause() {
    for (text, cause) in [
        ("", "empty"),
        ("user,item,rating\n", "no rows"),
        ("1,2\n3,4\n", "it has 2 columns"),
        ("1,2,3,4,5,6\n1,2,3,4,5,6\n", "it has 6 columns"),
        (
            "user,item,timestamp\n1,2,3\n",
            "a user, an item and a rating",
        ),
        (
            "1,2,five\n1,3,4\n",
            "line 1 (\"1,2,five\"): the rating \"five\"",
        ),
        ("1,2,3\n1,3,inf\n", "line 2"),
        ("1,2,978300760,3\n", "too large for a rating"),
        ("1,2,3\n,3,4\n", "line 2 (\",3,4\"): the user is missing"),
        (
            "1,2,3\n1,3,4,5\n2,2,3\n",
            "line 2 (\"1,3,4,5\"): it has 4 cells",
        ),
        ("1,2,3\n1,\"3,4\n2,2,3\n", "quote"),
        ("user,item,rating\n1,2,\n", "none of its rows"),
    ] {
        assert_error(read(text), cause);
    }
    let header = "{'descr': '<i8', 'fortran_order': False, 'shape': (1, 3)}";
    let array = npy(
        header,
        &[1, (1 << 24) + 1, 3].map(i64::to_le_bytes).concat(),
    );
    assert_error(read(array), "the item's ID is too long");

    let ignoring = options().with_ignored_columns(names(&["3"]));
    let list = read_with("1,2,978300760,3\n", Listing::Ratings, &ignoring);
    assert_eq!(shown(&list.unwrap()), "1 2 3");
}

#[test]
fn a_header_names_a_list_only_without_other_columns() {
    let columns = |header: &[&str]| rating_columns(&names(header));
    assert_eq!(
        columns(&["rating", "userId", "movieId", "timestamp"]),
        Some([1, 2, 0])
    );
    assert_eq!(columns(&["customer", "product", "score", "age"]), None);
    assert_eq!(columns(&["user", "age", "score"]), None);
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn no_text_causes_a_panic(text in "(user|item|rating|id|date|::|[,,;\t \n\n\"0-2é]){0,30}") {
        for listing in [Listing::Ratings, Listing::Pairs] {
            if let Ok(list) = read_with(&text, listing, &options()) {
                prop_assert!(list.pairs().len() > 0);
                prop_assert!(listing == Listing::Pairs || list.ratings().len() == list.pairs().len());
            }
        }
    }
}
