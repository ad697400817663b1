//! Makes a fragment shader of a file that has only a Shadertoy `mainImage`.

/// A run knows such a shader by the name of this block.
const PRELUDE: &str = "\
#version 460
#extension GL_EXT_debug_printf : enable
#extension GL_EXT_abort : enable
layout(set = 0, binding = 0) uniform ShadertoyInputs {
    vec3 iResolution;
    float iTime;
    float iTimeDelta;
    float iFrameRate;
    int iFrame;
    float iSampleRate;
    vec4 iMouse;
    vec4 iDate;
    float iChannelTime[4];
    vec3 iChannelResolution[4];
};
#ifdef iChannel0_IS_CUBE
layout(set = 0, binding = 1) uniform samplerCube iChannel0;
#else
layout(set = 0, binding = 1) uniform sampler2D iChannel0;
#endif
#ifdef iChannel1_IS_CUBE
layout(set = 0, binding = 2) uniform samplerCube iChannel1;
#else
layout(set = 0, binding = 2) uniform sampler2D iChannel1;
#endif
#ifdef iChannel2_IS_CUBE
layout(set = 0, binding = 3) uniform samplerCube iChannel2;
#else
layout(set = 0, binding = 3) uniform sampler2D iChannel2;
#endif
#ifdef iChannel3_IS_CUBE
layout(set = 0, binding = 4) uniform samplerCube iChannel3;
#else
layout(set = 0, binding = 4) uniform sampler2D iChannel3;
#endif
layout(location = 0) out vec4 fragColor;
#define HW_PERFORMANCE 1
#line 1
";

/// The macro that makes a channel a cube. None for any other name.
#[cfg(feature = "cli")]
pub fn cube_macro(name: &str) -> Option<String> {
    Some(format!("{name}_IS_CUBE")).filter(|own| is_a_cube_macro(own))
}

#[cfg(feature = "cli")]
pub fn is_a_cube_macro(name: &str) -> bool {
    name.ends_with("_IS_CUBE") && PRELUDE.lines().flat_map(words).any(|word| word == name)
}

fn words(line: &str) -> impl Iterator<Item = &str> {
    let code = line.split("//").next().unwrap_or_default();
    code.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// The number of the last line that declares a function, from 1.
fn line_of(text: &str, function: &str) -> Option<usize> {
    let all = Vec::from_iter(
        text.lines().zip(1..).flat_map(|(line, number)| words(line).map(move |word| (word, number))),
    );
    all.windows(2).rfind(|pair| pair[0].0 == "void" && pair[1].0 == function).map(|pair| pair[1].1)
}

pub fn has_a_main(text: &str) -> bool {
    line_of(text, "main").is_some()
}

/// None for any other file. Every line keeps its number.
pub fn complete(text: &str) -> Option<String> {
    let line = text.contains("mainImage").then(|| line_of(text, "mainImage"))??;
    if has_a_main(text) {
        return None;
    }
    // A copy that was made for another viewer may have these.
    let is_in_the_prelude = |line: &str| match Vec::from_iter(words(line))[..] {
        ["version", ..] => line.trim_start().starts_with('#'),
        ["uniform", ref rest @ ..] => rest.iter().any(|word| is_an_input(word)),
        _ => false,
    };
    let own =
        Vec::from_iter(text.lines().map(|line| if is_in_the_prelude(line) { "" } else { line })).join("\n");
    Some(format!("{PRELUDE}{own}\n#line {line}\nvoid main() {{ mainImage(fragColor, gl_FragCoord.xy); }}\n"))
}

fn is_an_input(name: &str) -> bool {
    name.starts_with('i')
        && name.contains(char::is_uppercase)
        && PRELUDE.lines().flat_map(words).any(|word| word == name)
}
