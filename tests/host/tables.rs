//! Numbers in text, as people save them.

use vkprintf::run::Data;

fn text(contents: &str) -> vkprintf::Result<Data> {
    Data::from_bytes("csv", contents.into())
}

#[test]
fn text_reads_the_same_however_it_is_saved() {
    let clean = text("1.5,-2,3000\n4,5.25,6\n").unwrap();
    for saved in [
        "x,y,z\n1.5,-2,3000\n4,5.25,6",
        "Run 3 of the sweep\n\nx, y, z\n1.5, -2, 3000\n4, 5.25, 6\n,,\n",
        "\u{feff}1.5,-2,3000\r\n\r\n4,5.25,6\r\n",
        "sep=;\n1,5;-2;3000\n4;5,25;6;\n",
        "1,5;\u{2212}2;3.000\n4;5,25;6\n",
        "1,5;-2;3\u{a0}000\n4;5,25;6\n",
        "1.5\t-2\t3000\n4\t5.25\t6\n",
        "1,5\t-2\t3000\n4\t5,25\t6\n",
        "# from numpy\n  1.5   -2 3000\n    4 5.25    6\n",
        "\"1.5\",\"-2\",\"3,000\"\n\"4\",\"5.25\",\"6\"\n",
        "\"x at 1\" \"y\" \"z\"\n\"1.5\" \"-2\" 3000\n4 5.25 \"6\"\n",
        "\"1.5 -2 3000\"\n\"4 5.25 6\"\n",
        "\"\"\t\"x\"\t\"y\"\t\"z\"\n0\t1.5\t-2\t3000\n1\t4\t5.25\t6\n",
        "\"\",\"x\",\"y\",\"z\"\n\"7\",1.5,-2,3000\n\"9\",4,5.25,6\n",
        "\"x\" \"y\" \"z\"\n\"1\" 1.5 -2 3000\n\"2\" 4 5.25 6\n",
        "Bodies,,,\nname,x,y,z\n\"Sun; big,\nhot\",1.5,-2,3000\nMoon,4,5.25,6\n",
        "x;y;z;note\n1,5;-2;3000;a, b\n4;5,25;6;\n",
        "x,y,z,note\n1.5,-2,3000,\n4,5.25,6,late\n",
        "\"x\nin m\",y,\"z\n2\"\n1.5,-2,3000\n4,5.25,6\n",
        "1.5\t\t-2\t3000\n4\t5.25\t6\n",
        "\t0\t1\t2\n5\t1.5\t-2\t3000\n9\t4\t5.25\t6\n",
        ",0,1,2\n0,1.5,-2,3000\n1,4,5.25,6\n",
    ] {
        assert_eq!(text(saved).unwrap_or_else(|error| panic!("{saved:?}: {error}")), clean, "{saved:?}");
    }
}

#[test]
fn doubtful_text_is_refused_with_its_line() {
    for (saved, saying) in [
        ("1,5 2,5\n", "line 1 is ambiguous"),
        ("value\n1,5\n2,25\n", "line 2 is ambiguous"),
        ("1,5\n2\n3,25\n", "line 1 is ambiguous"),
        ("1,234\t2\n", "line 1 is ambiguous"),
        ("1,5;2\n3.25;4\n", "line 1 has a decimal comma"),
        ("1,2,3\n4,,6\n", "line 2, column 2 is empty"),
        ("1\t\"\"\t3\n4\t5\t6\n", "line 1, column 2 is empty"),
        ("\u{fffd}1\n2\n3\n", "line 1, column 1 is"),
        ("1,2x,3\n4,5,6\n", "line 1, column 2 is `2x`"),
        ("1,2,3\ntotal,5,6\n", "line 2, column 1 is `total`"),
        ("x,y\n#N/A,2\n3,4\n", "line 2, column 1 is `#N/A`"),
        ("x,y\nabout 1,2\n3,4\n", "line 2, column 1 is `about 1`"),
        ("x\nN/A\n3\n", "line 2, column 1 is `N/A`"),
        ("x,y,z\n1,2,\n3,4,\n", "line 2, column 3 is empty"),
        ("1,2\n3,\"4\n5,6\n", "line 2 has a quote that is never closed"),
        ("x,y\n", "no row of numbers"),
        ("1,2\n3,\"4\n", "line 2 has a quote that is never closed"),
        ("1,2\n\"3\"4,5\n", "line 2 has a quote inside a number"),
        ("1\t\t3\n4\t5\t6\n", "line 1, column 2 is empty"),
        ("1\t2\t3\n\t5\t6\n", "line 2, column 1 is empty"),
        ("1\t2\t\n4\t5\t6\n", "line 1, column 3 is empty"),
        ("name,x\nSun,1\nMoon,\nMars,3\n", "line 3, column 2 is empty"),
        ("name,x\nSun,1\nMoon,NA\nMars,3\n", "line 3, column 2 is `NA`"),
        ("f\n1\n\"\"\n3\n", "line 3, column 1 is empty"),
        ("f\n\"\"\n3\n", "line 2, column 1 is empty"),
        ("1 000\t2\n3\t4\n", "line 1, column 1 is `1 000`"),
        ("1 000\n2 500\n", "line 1 is ambiguous"),
        ("name,x\nSun,1\nMoon,2\nTotal,3\n", "line 4 is labelled `Total`"),
        ("colour,x\n#ff0000,1\nblue,2\n", "line 2 is ambiguous"),
    ] {
        let error = text(saved).unwrap_err().to_string();
        assert!(error.contains(saying), "{saved:?}: {error}");
    }
}

#[test]
fn in_a_tsv_file_only_tabs_end_a_cell_and_every_tab_does() {
    for (saved, saying) in [
        ("1\t\t3\n4\t5\n", "line 1, column 2 is empty"),
        ("\t2\t3\n", "line 1, column 1 is empty"),
        ("a\tb\n1\t\n2\t\n", "line 2, column 2 is empty"),
        ("12 500\n999\n", "line 1 is ambiguous"),
    ] {
        let error = Data::from_bytes("tsv", saved.into()).unwrap_err().to_string();
        assert!(error.contains(saying), "{saved:?}: {error}");
    }
}
