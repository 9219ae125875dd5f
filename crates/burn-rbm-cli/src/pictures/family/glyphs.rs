//! Letters as strokes. A logo needs them to fill their boxes exactly, which no font promises.

/// The side of the square that a glyph is drawn in. Its strokes keep 1 away from the edges.
pub(super) const SIDE: f32 = 10.0;

/// The straight pieces that stand for a curve.
const PIECES: u8 = 6;

pub(super) type Point = [f32; 2];

/// An SVG path in which each command has its own letter and each number one digit.
pub(super) fn path(character: char) -> &'static str {
    match character.to_ascii_uppercase() {
        'A' => "M1 9L5 1L9 9M3 7L7 7",
        'B' => "M1 5L6 5Q9 5 9 7Q9 9 6 9L1 9L1 1L6 1Q8 1 8 3Q8 5 6 5",
        'C' => "M9 3Q8 1 5 1Q1 1 1 5Q1 9 5 9Q8 9 9 7",
        'D' => "M1 1L4 1Q9 1 9 5Q9 9 4 9L1 9L1 1",
        'E' => "M9 1L1 1L1 9L9 9M1 5L8 5",
        'F' => "M9 1L1 1L1 9M1 5L7 5",
        'G' => "M8 2Q7 1 5 1Q1 1 1 5Q1 9 5 9Q8 9 9 8L9 5L6 5",
        'H' => "M1 1L1 9M9 1L9 9M1 5L9 5",
        'I' => "M2 1L8 1M5 1L5 9M2 9L8 9",
        'J' => "M8 1L8 6Q8 9 5 9Q2 9 1 7",
        'K' => "M1 1L1 9M8 1L1 6M4 4L9 9",
        'L' => "M1 1L1 9L9 9",
        'M' => "M1 9L1 1L5 7L9 1L9 9",
        'N' => "M1 9L1 1L9 9L9 1",
        'O' => "M5 1Q1 1 1 5Q1 9 5 9Q9 9 9 5Q9 1 5 1",
        'P' => "M1 9L1 1L6 1Q9 1 9 3Q9 5 6 5L1 5",
        'Q' => "M5 1Q1 1 1 5Q1 9 5 9Q9 9 9 5Q9 1 5 1M6 6L9 9",
        'R' => "M1 9L1 1L6 1Q9 1 9 3Q9 5 6 5L1 5M5 5L9 9",
        'S' => "M9 2Q7 1 5 1Q1 1 1 3Q1 5 5 5Q9 5 9 7Q9 9 5 9Q3 9 1 8",
        'T' => "M1 1L9 1M5 1L5 9",
        'U' => "M1 1L1 5Q1 9 5 9Q9 9 9 5L9 1",
        'V' => "M1 1L5 9L9 1",
        'W' => "M1 1L3 9L5 3L7 9L9 1",
        'X' => "M1 1L9 9M9 1L1 9",
        'Y' => "M1 1L5 5L9 1M5 5L5 9",
        'Z' => "M1 1L9 1L1 9L9 9",
        '0' => "M5 1Q2 1 2 5Q2 9 5 9Q8 9 8 5Q8 1 5 1",
        '1' => "M2 3L6 1L6 9",
        '2' => "M1 3Q2 1 5 1Q9 1 8 4L1 9L9 9",
        '3' => "M1 2Q3 1 5 1Q8 1 8 3Q8 5 4 5Q9 5 9 7Q9 9 5 9Q3 9 1 8",
        '4' => "M7 9L7 1L1 7L9 7",
        '5' => "M8 1L2 1L2 4Q9 3 9 7Q8 9 5 9Q3 9 1 8",
        '6' => "M8 1Q1 1 1 6Q1 9 5 9Q9 9 9 7Q9 3 1 6",
        '7' => "M1 1L9 1L4 9",
        '8' => "M5 5Q1 4 2 2Q5 0 8 2Q9 4 5 5Q1 5 1 7Q1 9 5 9Q9 9 9 7Q9 5 5 5",
        '9' => "M2 9Q9 9 9 4Q9 1 5 1Q1 1 1 3Q1 7 9 4",
        '-' | '−' => "M2 5L8 5",
        '+' => "M1 5L9 5M5 2L5 8",
        '.' => "M4 9L5 9",
        ',' => "M5 8L3 9",
        ':' => "M4 3L5 3M4 8L5 8",
        '/' => "M2 9L8 1",
        '_' => "M1 9L9 9",
        '|' => "M5 1L5 9",
        '\'' => "M5 1L5 3",
        GAP => "M1 1L9 1L9 9L1 9L1 1",
        _ => "",
    }
}

/// What stands for a gap in a logo, where a dash would not show its height.
pub(super) const GAP: char = '□';

/// The [`path`] as straight lines.
pub(super) fn segments(character: char) -> Vec<[Point; 2]> {
    let path = path(character);
    let commands = path.matches(char::is_alphabetic);
    let mut segments = Vec::new();
    let mut pen = [0.0; 2];
    for (command, numbers) in commands.zip(path.split(char::is_alphabetic).skip(1)) {
        let numbers = Vec::from_iter(numbers.split(' ').filter_map(|each| each.parse().ok()));
        let (points, _) = numbers.as_chunks::<2>();
        let end = points[points.len() - 1];
        let on_curve = |piece: u8| {
            let share = f32::from(piece) / f32::from(PIECES);
            let between = |a: f32, b: f32| a + share * (b - a);
            let [start, control] = [pen, points[0]];
            [0, 1].map(|axis| {
                let first = between(start[axis], control[axis]);
                between(first, between(control[axis], end[axis]))
            })
        };
        match command {
            "L" => segments.push([pen, end]),
            "Q" => segments.extend((0..PIECES).map(|piece| [piece, piece + 1].map(on_curve))),
            _ => {}
        }
        pen = end;
    }
    segments
}
