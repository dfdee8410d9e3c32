use num_bigint::BigInt;

use super::parse;

#[track_caller]
fn reads(bytes: impl AsRef<[u8]>, expected: &[i128]) {
    let shown = String::from_utf8_lossy(bytes.as_ref());
    let (values, _) = parse(bytes.as_ref()).unwrap_or_else(|fault| panic!("{shown:?}: {fault:?}"));
    let expected: Vec<BigInt> = expected.iter().map(|&v| v.into()).collect();
    assert_eq!(values, expected, "{shown:?}");
}

#[track_caller]
fn refuses(bytes: impl AsRef<[u8]>, line: usize, cause: &str) {
    let shown = String::from_utf8_lossy(bytes.as_ref());
    let fault = parse(bytes.as_ref()).expect_err(&shown);
    assert!(fault.text.contains(cause), "{shown:?}: {fault:?}");
    assert_eq!(fault.line, line, "{shown:?}: {fault:?}");
}

#[test]
fn every_way_of_saving_a_list_gives_the_same_values() {
    for text in [
        "7\n-20\n0\n255\n",
        "7 -20 0 255",
        "7,-20,0,255,\n",
        "7;-20;0;255",
        "7\t-20\t0\t255",
        "7, -20; 0\n255",
        "7 -20\n0 255",
        "7\r\n-20\r\n\r\n0\r\n255\r\n\x1a",
        "7\r-20\r0\r255",
        "\u{feff}+7\n\u{2212}20\n-0\n0xFF",
        "007 -0x14 000 2_55",
        "# a\n7 # 8\n-20\n0\n255",
        "[7, -20, 0, 255]",
        "(7, -20,\n 0, 255)",
        "{7, -20, 0, 255};",
        "[[  7]\n [-20]\n [  0]\n [255]]",
        "[[7, -20, 0, 255]]",
        "['7', '-20', '0', '0xff']",
        "\"7\",\"-20\",\"0\",\"255\"",
        "\"7,-20,0,255\"",
        "=\"7\"\n=\"-20\"\n'0\n'255",
        "a = [7, -20, 0, 255]",
        "a = np.array([7, -20, 0, 255], dtype=np.int64)",
        "{\"a\": [7, -20, 0, 255]}",
        "array([  7, -20,\n         0, 255], shape=(4,), dtype=int32)",
        "[np.int64(7), np.int64(-20), np.int64(0), np.int64(255)]",
        "[  7. -20.   0. 255.]",
        "7.0\n-20.00\n0.000\n255.0",
        "7.000000000000000000e+00\n-2.000000000000000000e+01\n0.0e+00\n2.55E+02",
        "coefficient\n7\n-20\n0\n255",
        "Polynomial 1 of 2\n-----\nn = 4\n7\n-20\n0\n255",
        "sep=;\nc0;c1;c2;c3\n7;-20;0;255",
        ",,\n,7,\n,-20,\n,0,\n,255,\n,,\n",
    ] {
        reads(text, &[7, -20, 0, 255]);
    }
    reads(b"Gr\xf6\xdfe\n7\n8", &[7, 8]);
}

#[test]
fn utf16_is_read_in_both_byte_orders_with_or_without_a_mark() {
    for text in ["\u{feff}12\r\n-3\r\n", "12\r\n-3\r\n"] {
        for order in [u16::to_le_bytes, u16::to_be_bytes] {
            let bytes: Vec<u8> = text.encode_utf16().flat_map(order).collect();
            reads(&bytes, &[12, -3]);
            refuses(&bytes[..bytes.len() - 1], 2, "half a character");
        }
    }
}

#[test]
fn values_may_be_wider_than_a_word() {
    let text = "-1267650600228229401496703205376 0x10000000000000000000000001";
    reads(text, &[-(1 << 100), (1 << 100) + 1]);
}

#[test]
fn a_float_is_taken_only_when_it_cannot_have_lost_digits() {
    reads("9.007199254740991000e+15", &[(1 << 53) - 1]);
    for text in ["9.007199254740992000e+15", "1.23457E+11", "1e3", "1e999999999"] {
        refuses(format!("1\n{text}"), 2, "may have lost digits");
    }
    for text in ["1.5", "1e-3", ".5", "nan", "-inf", "0x", "--1", "5-", "1__0", "$5"] {
        refuses(format!("{text}\n1"), 1, "not an integer");
    }
}

#[test]
fn digit_groups_are_refused() {
    for text in [
        "5\n1,000\n7",
        "5\n12,345\n1,234,567",
        "5\n\"1,234\"",
        "5\n1,234;6;7,890",
        "5\n1 234\n56 789",
        "5\n1\u{a0}234",
        "5\n1'234",
        "5\n1.000",
        "5\n1.234.567",
        "5\n12,34,567",
        "5\n1,234.00",
        "\n1,000",
        "\n[1,234, 5,678]",
    ] {
        refuses(text, 2, "digit groups");
    }
    refuses("12,00\n7,00", 1, "decimal comma");
    refuses("12,0\n7,0", 1, "decimal comma");
}

#[test]
fn lists_of_three_digit_numbers_are_not_digit_groups() {
    for text in [
        "100,200,300,400",
        "100 200 300 400",
        "[100 200\n 300 400]",
        "[100,200,\n300,400]",
        "100, 200\n300, 400",
    ] {
        reads(text, &[100, 200, 300, 400]);
    }
}

#[test]
fn tables_are_refused() {
    refuses("0,5\n1,7\n2,9", 1, "first column is an index");
    refuses("i\tvalue\n1\t5\n2\t7", 2, "first column is an index");
    refuses(",0\n0,5\n1,7", 2, "first column is an index");
    refuses("0,5.0\n1,\n2,7.0", 1, "first column is an index");
    refuses("0,\n1,5\n2,\n3,7", 2, "first column is an index");
    refuses("[1] 5 7 9", 1, "an index or a label");
    refuses("[0] = 5\n[1] = 7", 1, "an index or a label");
    refuses("[5, 7, 9]\n17", 2, "an index or a label");
    refuses("5 0\n7 1\n9 2", 1, "last column is an index");
    refuses("0,1,2\n5,7,9", 1, "first row is an index");
    refuses("a,b\n5,6\n7,8", 2, "named columns");
    refuses("[[5, 6],\n [7, 8]]", 2, "one flat list");
    reads("0 1 2\n3 4 5", &[0, 1, 2, 3, 4, 5]);
}

#[test]
fn nothing_that_may_be_a_value_is_skipped() {
    refuses("1,,3", 1, "empty");
    refuses("1\t\t3", 1, "empty");
    refuses("1\n\"\"\n3", 2, "empty");
    refuses("5,6\n,8", 2, "empty");
    refuses("1\n#N/A\n3", 2, "spreadsheet's error");
    refuses("1\n(2)\n3", 2, "negative");
    refuses("[1 2 ... 8 9]", 1, "left out");
    refuses("[1, 2,\n3", 1, "cut short");
    refuses("1, 2]", 1, "closes no bracket");
    refuses("values: 1 2\n3 4", 1, "stands before numbers");
    refuses("1O\n2", 1, "not an integer");
    refuses("1\nff", 2, "needs 0x");
    refuses("1\n2\nTotal 3", 3, "not an integer");
    refuses("[1, neg(2)]", 1, "negative");
    refuses("", 1, "no coefficients");
    refuses("x^2 + 1", 1, "no coefficients");
    refuses(b"\x93NUMPY\x01\0", 1, "savetxt");
    refuses(b"11\n2\0", 2, "not text");
}

#[test]
fn a_title_and_rounding_by_a_spreadsheet_get_notes() {
    let notes = |text: &str| parse(text.as_bytes()).unwrap().1;
    assert!(notes("\nMy data\n1")[0].text.contains("`My data`"));
    assert!(notes("1152921504606840000\n3152921504606850000")[0].text.contains("15th"));
    assert!(notes("1152921504606840000\n3152921504606850001").is_empty());
    assert!(notes("1000000000000000000000000").is_empty());
}
