use crate::Result;
use crate::data::{Data, Rank, Store, set};
use crate::format::Scalar;
use crate::ir::interface::vector;
use crate::ir::layout::Layout;

/// The scalars that a file gives to an array of vectors of doubles.
fn fill(name: &str, components: u32, suffix: &str, text: &str) -> Result<Vec<f64>> {
    let (mut store, element) = (Store::default(), vector(Scalar::F64, components));
    let memory =
        store.add(name.to_owned(), Layout::array(element.clone(), None, element.size), None, true)?;
    store.name(name, Rank::Variable, memory, None);
    set(&mut store, name, &Data::from_bytes(suffix, text.into())?)?;
    Ok(bytemuck::pod_collect_to_vec(&store.memories[memory].bytes))
}

#[track_caller]
fn assert_reads(filled: Result<Vec<f64>>, wanted: &[f64], text: &str) {
    assert_eq!(filled.unwrap_or_else(|error| panic!("{text:?}: {error}")), wanted, "{text:?}");
}

#[track_caller]
fn assert_refused(filled: Result<Vec<f64>>, saying: &str, text: &str) {
    let error = filled.map_or_else(|error| error.to_string(), |numbers| format!("read as {numbers:?}"));
    assert!(error.contains(saying), "{text:?}: {error}");
}

#[test]
fn text_reads_the_same_however_it_is_saved() {
    for text in [
        "1.5,-2,3000\n4,5.25,6\n",
        "x,y,z\n1.5,-2,3000\n4,5.25,6",
        "Z,Y,X\r3000,-2,1.5\r6,5.25,4\r",
        "Run 3 of the sweep\n\nx, y, z\n1.5, -2, 3000\n4, 5.25, 6\n,,\n",
        "x;y;z\n;;\n1,5;-2;3000\n;;\n4;5,25;6\n",
        " # x,y,z\n1.5,-2,3000\n4,5.25,6\n",
        "Run 3, final\nDate:,2024,\nz,y,x\n3000,-2,1.5\n6,5.25,4\n",
        "Report,,\n,,\n1.5,-2,3000\n4,5.25,6\n",
        "Run 3 of the sweep\n1.5 -2 3000\n4 5.25 6\n",
        "2024 results\n1.5,-2,3000\n4,5.25,6\n",
        "Measured points\n1.5 -2 3000\n4 5.25 6\n",
        "\u{feff}1.5,-2,3000\r\n\r\n4,5.25,6\r\n",
        "sep=;\n1,5;-2;3000\n4;5,25;6;\n",
        "1,5;\u{2212}2;3.000\n4;5,25;6\n",
        "1,5;-2;3\u{a0}000\n4;5,25;6\n",
        "1.5\t-2\t3000\n4\t5.25\t6\n",
        "1,5\t-2\t3000\n4\t5,25\t6\n",
        "1.5|-2|3000\n4|5.25|6\n",
        "1.5,\t-2,\t3000\n4,\t5.25,\t6\n",
        "# from numpy\n  1.5   -2 3000\n    4 5.25    6\n",
        "# z y x\n3000 -2 1.5\n# a \"note\n6 5.25 4\n",
        "# z y x\n3000,-2,1.5\n6,5.25,4\n",
        "\"1.5\",\"-2\",\"3,000\"\n\"4\",\"5.25\",\"6\"\n",
        "\"a at 1\" \"b\" \"c\"\n\"1.5\" \"-2\" 3000\n4 5.25 \"6\"\n",
        "\"\"\t\"x\"\t\"y\"\t\"z\"\n0\t1.5\t-2\t3000\n1\t4\t5.25\t6\n",
        "\"\",\"x\",\"y\",\"z\"\n\"7\",1.5,-2,3000\n\"9\",4,5.25,6\n",
        "\"V1\" \"V2\" \"V3\"\n\"1\" 1.5 -2 3000\n\"2\" 4 5.25 6\n",
        "V1\tV2\tV3\n1\t1.5\t-2\t3000\n2\t4\t5.25\t6\n",
        "Bodies,,,\nname,x,y,z\n\"Sun; big,\nhot\",1.5,-2,3000\nMoon,4,5.25,6\n",
        "Names,Places,,\nname,x,y,z\nSun,1.5,-2,3000\nMoon,4,5.25,6\n",
        "x;y;z;note\n1,5;-2;3000;a, b\n4;5,25;6;\n",
        "x,y,z,note\n1.5,-2,3000,\n4,5.25,6,late\n",
        "x,,y,z,\n1.5,,-2,3000,\n4,,5.25,6,\n",
        "1.5\t\t-2\t3000\n4\t\t5.25\t6\n",
        "\t0\t1\t2\n5\t1.5\t-2\t3000\n9\t4\t5.25\t6\n",
        ",0,1,2\n0,1.5,-2,3000\n1,4,5.25,6\n",
        "Unnamed: 0.1,Unnamed: 0,x,y,z\n0,0,1.5,-2,3000\n1,1,4,5.25,6\n",
        "Unnamed: 0,a,b,c\n0,1.5,-2,3000\n1,4,5.25,6\n",
    ] {
        assert_reads(fill("v", 3, "csv", text), &[1.5, -2.0, 3000.0, 4.0, 5.25, 6.0], text);
    }
}

#[test]
fn one_column_of_numbers_fills_scalars() {
    for text in [
        "1.5\n2\n",
        "1.5,2",
        "# the input f\n1.5 2\n",
        "Mass in kg\n\nvalue\n1.5\n\n2\n",
        "time,F\n0,1.5\n1,2\n",
        "Run 3 of the sweep\n1.5\n2\n",
        "# t f\n0 1.5\n1 2\n",
        "name,value\nBody 1,1.5\nBody 2,2\n",
        "value,name\n1.5,Sun\n2,Moon\n",
        "date,value\n2024-01-01,1.5\n2024-01-02,2\n",
        "Report,\n,0\n0,1.5\n1,2\n",
        "\"x\"\n\"1\" 1.5\n\"2\" 2\n",
        "value\n\"1,5\"\n2\n",
        "1,5;\n2;\n",
    ] {
        assert_reads(fill("f", 1, "csv", text), &[1.5, 2.0], text);
    }
    assert_reads(fill("f", 1, "txt", "1 2 3\n4 5\n"), &[1.0, 2.0, 3.0, 4.0, 5.0], "a wrapped list");
}

#[test]
fn a_cell_or_a_row_that_cannot_be_read_is_named() {
    for (text, saying) in [
        ("1,5 2,5\n", "line 1, column 2 is `5 2`"),
        ("1,234\t2\n", "line 1, column 1 is `1,234`, which is ambiguous"),
        ("1,5;2\n3.25;4\n", "line 2, column 1 is `3.25`, but an earlier number has the other decimal mark"),
        ("1,2,3\n4,,6\n", "line 2, column 2 is empty"),
        ("1\t\"\"\t3\n4\t5\t6\n", "line 1, column 2 is empty"),
        ("\u{fffd}1\n2\n3\n", "line 1, column 1 is"),
        ("1,2x,3\n4,5,6\n", "line 1, column 2 is `2x`"),
        ("1,2,3\ntotal,5,6\n", "line 2, column 1 is `total`"),
        ("f,y\n#N/A,2\n3,4\n", "line 2, column 1 is `#N/A`"),
        ("f,y\nabout 1,2\n3,4\n", "line 2, column 1 is `about 1`"),
        ("f,y\nkg,m\n3,4\n", "line 2, column 1 is `kg`"),
        ("x\nN/A\n3\n", "line 2, column 1 is `N/A`"),
        ("x\nunknown\n3\n", "line 2, column 1 is `unknown`"),
        ("about 12\n3\n", "line 1, column 1 is `about`"),
        ("NA\n3\n", "line 1, column 1 is `NA`"),
        ("x,y,f\n1,2,\n3,4,\n", "line 2, column 3 is empty"),
        ("x,f\n1,2\n3\n5,6\n", "line 3 has 1 cell, but the header has 2"),
        ("x,f\n1,2\n3,4,5\n6,7\n", "line 3 has 3 cells"),
        ("1 2 3\n4 5\n6 7 8\n", "line 2 has 2 cells, but line 1 has 3"),
        ("x,y\n1.5,2,3,4\n", "line 1, column 1 is `x`"),
        ("f,note\n1,\"a\n2,b\n", "line 2 has a quote that is never closed"),
        ("1.5,2\n3,\"4\n", "line 2 has a quote that is never closed"),
        ("1.5,2\n\"3\"4,5\n", "line 2, column 1 is"),
        ("x,y\n", "no row of numbers"),
        ("1\t\t3\n4\t5\t6\n", "line 1, column 2 is empty"),
        ("1\t2\t3\n\t5\t6\n", "line 2 has 2 cells"),
        ("x,f\n1,2\n3\n", "line 3 has 1 cell"),
        ("1,5\n2,25\n3\n", "line 1 is ambiguous"),
        ("1\t2\t3\n4\t5\t\n", "line 2, column 3 is empty"),
        ("name,x\nSun,1\nMoon,NA\nMars,3\n", "line 3, column 2 is `NA`"),
        ("f\n1\n\"\"\n3\n", "line 3, column 1 is empty"),
        ("f\n\"\"\n3\n", "line 2, column 1 is empty"),
        ("1 000\t2\n3\t4\n", "line 1, column 1 is `1 000`"),
        ("name,x\nSun,1\nMoon,2\nTotal,3\n", "line 4 is labelled `Total`"),
        ("colour,x\n#ff0000,1\nblue,2\n", "line 2 is ambiguous"),
        ("f\n1\n\u{1b}[2J\n", "`\\u{1b}[2J`"),
    ] {
        assert_refused(fill("f", 1, "csv", text), saying, text);
    }
    for (text, saying) in
        [("1\t\t3\n4\t5\n", "line 1, column 2 is empty"), ("\t2\t3\n", "line 1, column 1 is empty")]
    {
        assert_refused(fill("f", 1, "tsv", text), saying, text);
    }
}

#[test]
fn a_table_with_two_readings_is_refused_with_the_columns_to_add() {
    for (components, text, shown, wanted) in [
        (1, "time,value\n0.5,10\n1,20\n", ":value", &[10.0, 20.0][..]),
        (1, "# time,value\n0.5,10\n1,20\n", ":value", &[10.0, 20.0]),
        (1, "# time value\n0.5 10\n1 20\n", ":value", &[10.0, 20.0]),
        (1, "0,1.5\n1,2.5\n2,3.5\n", ":1", &[1.5, 2.5, 3.5]),
        (1, "# t f\n0 5\n", ":f", &[5.0]),
        (1, "time value\n0,1.5\n5,2.5\n", ":value", &[1.5, 2.5]),
        (1, "time;value\n0.5;1'234\n1.5;2'345\n", ":time", &[0.5, 1.5]),
        (1, "i,value\n0,7\n1,8\n2,9\n", ":value", &[7.0, 8.0, 9.0]),
        (1, "   mass\n0  7.25\n1  8.00\n", ":mass", &[7.25, 8.0]),
        (1, "1,5\n2,25\n", ":*", &[1.0, 5.0, 2.0, 25.0]),
        (1, "1 000\n2 500\n", ":*", &[1.0, 0.0, 2.0, 500.0]),
        (2, "0,1\n1.5,2.5\n3.0,4.0\n", ":*", &[0.0, 1.0, 1.5, 2.5, 3.0, 4.0]),
        (1, "# time value\n0.5,10\n1,20\n", ":value", &[10.0, 20.0]),
        (1, "# time,value\n# s,V\n0.5,10\n1,20\n", ":value", &[10.0, 20.0]),
        (1, "# time, raw value\n0.5,10\n1,20\n", ":raw value", &[10.0, 20.0]),
        (1, "# input data\n0.5 1\n2 3\n", ":*", &[0.5, 1.0, 2.0, 3.0]),
        (1, "id,weight\n0,missing\n1,missing\n", ":id", &[0.0, 1.0]),
        (1, "price,qty\n$1.50,2\n$2.50,3\n", ":qty", &[2.0, 3.0]),
        (3, "t,x,y\n3,1,2\n", ":t,x,y", &[3.0, 1.0, 2.0]),
        (3, "x,y,height\n1,2,3\n", ":x,y,height", &[1.0, 2.0, 3.0]),
        (3, "id,lon,lat\n1,5,6\n2,7,8\n3,9,9\n", ":*", &[1.0, 5.0, 6.0, 2.0, 7.0, 8.0, 3.0, 9.0, 9.0]),
        (2, "1,05\n2,25\n", ":*", &[1.0, 5.0, 2.0, 25.0]),
        (2, "1,2,3,4\n5,6,7,8\n", ":0,1", &[1.0, 2.0, 5.0, 6.0]),
        (2, "1 2 3\n4\n5 6\n", ":*", &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0]),
    ] {
        assert_refused(fill("f", components, "csv", text), &format!("`{shown}`"), text);
        assert_reads(fill("f", components, &format!("csv{shown}"), text), wanted, text);
    }
    assert_refused(fill("value", 1, "csv", "value\n1,5\n2,25\n"), "line 2 is ambiguous", "decimal commas");
    assert_refused(fill("tone", 2, "csv", "t,hue,value\n1,2,3\n"), "`:hue,value`", "the last ones");
    assert_refused(fill("f", 1, "csv", "f,f\n1,2\n"), "two columns are named for `f`", "twice");
    assert_refused(fill("f", 1, "csv", "time,value\n1,10 kg\n2,20 kg\n"), "no column is named", "units");
}

#[test]
fn columns_are_taken_by_heading_or_by_number_in_the_order_given() {
    let text = "name,Mass (kg),x,7\u{b0}\nSun,1,2,3\nMoon,4,5,6\n";
    assert_reads(fill("f", 2, "csv:x,mass", text), &[2.0, 1.0, 5.0, 4.0], text);
    assert_reads(fill("f", 1, "csv:3, 1,1", text), &[3.0, 1.0, 1.0, 6.0, 4.0, 4.0], text);
    assert_reads(fill("f", 1, "csv:ch1", " # ch1\n5.5\n"), &[5.5], "an indented comment");
    let faces = "f 0 1 2\nf 1 2 3\n";
    assert_refused(fill("v", 3, "txt", faces), "as in `:1,2,3`", faces);
    assert_reads(fill("v", 3, "txt:1,2,3", faces), &[0.0, 1.0, 2.0, 1.0, 2.0, 3.0], faces);
    assert_reads(fill("f", 1, "csv:1", "Sun,1\nMoon,2\n"), &[1.0, 2.0], "labels with no header");
    assert_reads(fill("f", 1, "csv:1", ",0,1\n0,5,6\n1,7,8\n"), &[6.0, 8.0], "a heading before a number");
    for (columns, saying) in [
        ("mas", "did you mean `Mass (kg)`?"),
        ("4", "it has 4 columns, which count from 0"),
        ("x,,x", "leaves out a column's name"),
        ("*", "line 2, column 1 is `Sun`"),
        ("x,mass", "a row has 2 values"),
    ] {
        assert_refused(fill("f", 3, &format!("csv:{columns}"), text), saying, columns);
    }
}

#[test]
fn a_vector_takes_only_the_columns_that_are_named_for_it() {
    let of = |header: &str, name: &str, components: u32| {
        let row = Vec::from_iter((1..=header.split(',').count()).map(|column| column.to_string())).join(",");
        fill(name, components, "csv", &format!("{header}\n{row}\n"))
    };
    let ply = "x,y,z,nx,ny,nz,s,t,red,green,blue";
    for (header, name, wanted) in [
        (ply, "inPos", &[1.0, 2.0, 3.0][..]),
        (ply, "aVertexNormal", &[4.0, 5.0, 6.0]),
        (ply, "texCoord", &[7.0, 8.0]),
        (ply, "colours", &[9.0, 10.0, 11.0]),
        ("x,y,z,Normal X,Normal Y,Normal Z", "normal", &[4.0, 5.0, 6.0]),
        ("x,y,pos_y,pos_x", "position", &[4.0, 3.0]),
        ("a_position.x,a_position.y,i_position.x,i_position.y", "i_position", &[3.0, 4.0]),
        ("uv0.x,uv0.y,uv1.x,uv1.y", "inUV1", &[3.0, 4.0]),
        ("v1,v2,v3", "faces", &[1.0, 2.0, 3.0]),
        ("y,x", "anything", &[2.0, 1.0]),
        ("x,y,z", "normal", &[1.0, 2.0, 3.0]),
        ("b,g,r", "tint", &[3.0, 2.0, 1.0]),
    ] {
        assert_reads(of(header, name, wanted.len() as u32), wanted, name);
    }
    for (header, name, components) in [
        (ply, "noise", 3),
        ("nx,ny,nz", "noise", 3),
        ("x,y,width,height", "size", 2),
        ("x,y,z,roll,pitch,yaw", "rotation", 3),
        ("x,y,z", "uv", 2),
        (ply, "nextPos", 3),
        (ply, "uv2", 2),
        ("x,y,z,speed", "velocity", 3),
        ("pos_x,pos_y,pos_z,mass", "force", 3),
        ("x,y,z,normal_x,normal_y", "normal", 3),
        ("x,y,z,u,v,w", "position", 4),
    ] {
        assert_refused(of(header, name, components), "no column is named", name);
    }
}

#[test]
fn the_header_is_the_line_that_names_what_is_wanted() {
    for text in [
        "Measurements\nvalue\n1.5\n2\n",
        "Sensor log, run A\ntime,value\n0,1.5\n1,2\n",
        "Sensor,thermo\nRate,100\n\ntime,value\n0,1.5\n1,2\n",
        "# time,value\n# s,V\n0,1.5\n1,2\n",
        "value,2020\n1.5,7\n2,8\n",
    ] {
        assert_reads(fill("value", 1, "csv", text), &[1.5, 2.0], text);
        assert_reads(fill("f", 1, "csv:value", text), &[1.5, 2.0], text);
    }
    for text in [
        "# z,y,x\n# m,m,m\n3,2,1\n",
        "# z,y,x\n# by hand, roughly, ok\n3,2,1\n",
        "z y x\n3,2,1\n",
        "# z y x\nData of today\n3 2 1\n",
        "Three body positions\nz y x\n3 2 1\n",
        "Exported 2024-01-01, by Bob\n1,2,3\n",
    ] {
        assert_reads(fill("v", 3, "csv", text), &[1.0, 2.0, 3.0], text);
    }
    assert_reads(fill("v", 2, "csv", "\"Results\"\n\"1.5\",\"2\"\n"), &[1.5, 2.0], "all in quotes");
    assert_reads(fill("v", 2, "csv", "y x\n\"5\" 1 2\n\"9\" 3 4\n"), &[2.0, 1.0, 4.0, 3.0], "row names");
    assert_reads(fill("f", 1, "csv", "Results\n\nvalue\n1.5\n"), &[1.5], "a title set apart");
    assert_reads(fill("f", 1, "csv:2000", "city,1990,2000\nA,1,2\nB,3,4\n"), &[2.0, 4.0], "a year");
}

#[test]
fn blank_rows_at_the_end_may_be_many() {
    for blank in ["\n", ",\r\n"] {
        let text = format!("time,v\n1,5\n2,25\n{}", blank.repeat(500));
        assert_reads(fill("v", 1, "csv", &text), &[5.0, 25.0], blank);
    }
    assert_refused(
        fill("v", 2, "csv", "1,2\n\"\",\"\"\n3,4\n"),
        "line 2, column 1 is empty",
        "missing values",
    );
}

#[test]
fn values_that_count_are_values() {
    assert_reads(fill("f", 1, "csv", "0\n0.5\n1\n"), &[0.0, 0.5, 1.0], "a spreadsheet's ramp");
    assert_reads(fill("f", 1, "csv", "0.0\n0.5\n1.0\n"), &[0.0, 0.5, 1.0], "a ramp of floats");
    assert_reads(fill("f", 1, "csv:*", "0\n0.25\n0.5\n"), &[0.0, 0.25, 0.5], "all of it");
    assert_reads(fill("v", 2, "csv", "a,b\n0,5\n1,6\n2,7\n"), &[0.0, 5.0, 1.0, 6.0, 2.0, 7.0], "a count");
}

#[test]
fn the_numbers_that_pandas_gives_to_columns_are_never_read_as_floats_unasked() {
    for (suffix, text) in [
        ("csv", "0\n1.5\n2.0\n"),
        ("csv:1", "0,1\n1.5,2.5\n"),
        ("csv", "0,1\n3,2.5\n"),
        ("csv", "0,1,2\n1e-05,2e-05,3e-05\n"),
        ("csv", "0\n1.5\nnan\n"),
    ] {
        assert_refused(fill("f", 1, suffix, text), "could be values, or head the columns", text);
    }
    assert_reads(fill("f", 1, "csv", "# 0\n1.5\n2.0\n"), &[1.5, 2.0], "as the help says");
}

#[test]
fn only_wanted_columns_tell_the_decimal_mark() {
    for text in ["value,pos\n1.500,\"3,4\"\n", "ids\tvalue\n1,2\t1.500\n", "ver;value\n1.2;1,500\n"] {
        assert_reads(fill("value", 1, "csv", text), &[1.5], text);
    }
    assert_refused(fill("value", 1, "csv", "a;value\n1,5;3.000\n"), "could group thousands", "German");
    assert_refused(
        fill("k", 1, "csv", "name;k\na;25.000\nb;500\n"),
        "could group thousands",
        "whole numbers",
    );
}

#[test]
fn no_row_is_shifted_dropped_or_made_of_headings() {
    for (suffix, text, saying) in [
        ("csv", "time,value\n0,1,5\n1,2,5\n", "line 1 is ambiguous: it has a heading too few"),
        ("csv:value", "name,value\nSun,1,5\nMoon,2,25\n", "line 1 is ambiguous: it has a heading too few"),
        ("csv", "value;b\n1;2\n#NV;3\n4;5\n", "line 3 is ambiguous"),
        ("csv", "value\n1\n###\n4\n", "line 3 is ambiguous"),
        ("csv", "id,value\n#1,5\n3,7\n", "line 2 is ambiguous"),
        ("csv", "name,value,note\n#1,5,\"a,b\"\nblue,6,c\n", "line 2 is ambiguous"),
        ("csv:1", "#1,5\n3,7\n", "line 1 is ambiguous"),
        ("csv:1", "country,2019,2020\nA,1,2\n", "line 1 is ambiguous"),
        ("csv:1,2", "wavelength,500,400\n1,1.5,2\n", "line 1 is ambiguous"),
        ("txt", "Elapsed time   value\n0.5 1.5\n2.5 3.5\n", "line 1 is ambiguous"),
        ("csv", "value,tags\n1,3|4\n2,5|6\n", "data: line 1, column 1 is `value,tags`"),
        ("txt", "1 200\n2 500\n950\n", "line 1 is ambiguous"),
    ] {
        assert_refused(fill("value", 1, suffix, text), saying, text);
    }
}

#[test]
fn any_mix_of_cells_is_read_whole_or_refused() {
    let pieces = [
        "0", "1", "2.5", "1,5", "x", "y", "f", "\u{e9}", "NA", "#", "\"", "(m)", "-", ",", ",", ";", "\t",
        " ", "\n", "\n", "\r", "\u{feff}", "\u{a0}",
    ];
    let (rng, mut read) = (&mut fastrand::Rng::with_seed(3), 0);
    for _ in 0..4000 {
        let text = String::from_iter((0..rng.u8(1..14)).map(|_| rng.choice(pieces).unwrap()));
        let (components, suffix) = (rng.u32(1..3), rng.choice(["csv", "tsv", "csv:*", "csv:1,0"]).unwrap());
        let filled = std::panic::catch_unwind(|| fill("f", components, suffix, &text));
        if let Ok(numbers) = filled.unwrap_or_else(|_| panic!("{suffix} {text:?}")) {
            assert!(
                !numbers.is_empty() && numbers.len().is_multiple_of(components as usize),
                "{suffix} {text:?}"
            );
            read += 1;
        }
    }
    assert!(read > 50, "{read}");
}
