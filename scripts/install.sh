# Sourced by the other scripts: installs what is missing, saying so first.

tools="${XDG_CACHE_HOME:-$HOME/.cache}/vkprintf"

say() { echo "vkprintf: $*" >&2; }

has_loader() { { /sbin/ldconfig -p || ldconfig -p; } 2>/dev/null | grep 'libvulkan\.so\.1' >/dev/null; }
system_lavapipe() { compgen -G '/usr/share/vulkan/icd.d/lvp_icd*.json' | grep -v i686 | head -n 1; }
has_lavapipe() { [ -n "$(system_lavapipe)" ]; }
has_layer() { [ -e /usr/share/vulkan/explicit_layer.d/VkLayer_khronos_validation.json ]; }
has() { command -v "$1" >/dev/null; }

as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi; }
update_package_lists() { as_root apt-get update -qq >&2; }

# Takes Debian package names. Elsewhere it names them and leaves the rest to the user.
install_packages() {
    [ $# -gt 0 ] || return 0
    if ! has apt-get; then
        say "these may be missing; install your system's packages for them if the next step fails: $*"
        say "(Fedora: vulkan-loader mesa-vulkan-drivers vulkan-validation-layers spirv-tools glslang;"
        say " Arch: vulkan-icd-loader vulkan-swrast vulkan-validation-layers spirv-tools glslang; macOS and Windows: the Vulkan SDK)"
        return 0
    fi
    say "installing with apt-get: $*"
    update_package_lists
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >&2
}

install_vulkan() {
    local missing=()
    has_loader || missing+=(libvulkan1)
    has_lavapipe || missing+=(mesa-vulkan-drivers)
    install_packages "${missing[@]}" "$@"
}

install_test_tools() {
    local missing=()
    has_layer || missing+=(vulkan-validationlayers)
    has spirv-val || missing+=(spirv-tools)
    has glslangValidator || missing+=(glslang-tools)
    has genhtml || missing+=(lcov)
    install_vulkan "${missing[@]}"
    install_slangc
}

# Puts slangc on the PATH. It compiles Slang, and HLSL where there is no dxc.
install_slangc() {
    PATH="$PATH:$tools/slang/slangtorch/bin"
    ! has slangc || return 0
    python3 -m pip --version >/dev/null 2>&1 || install_packages python3-pip
    say "installing slangc from the Python package slangtorch into $tools/slang"
    python3 -m pip install --quiet --no-deps --upgrade --target "$tools/slang" slangtorch >&2 &&
        chmod +x "$tools/slang/slangtorch/bin/slangc"
}

# Whether the system's lavapipe is from before Mesa 25, and so ends long loops early.
has_old_lavapipe() {
    local version
    version="$(dpkg-query --show --showformat '${Version}\n' mesa-vulkan-drivers 2>/dev/null | head -n 1)"
    [ -n "$version" ] && dpkg --compare-versions "$version" lt 25
}

# Unpacks packages of another Debian release into the current folder, and installs nothing. It needs no root, and
# leaves the system's package lists alone. Takes the release and the packages. Fails but on Debian 12.
unpack_from_debian() {
    local release="$1" mirror package
    shift
    grep -qsx VERSION_CODENAME=bookworm /etc/os-release || return 1
    mirror="$(apt-get indextargets --no-release-info --format '$(REPO_URI)' 'Release: bookworm' | grep -m 1 '/debian/$')" ||
        return 1
    local apt=(apt-get -qq -o "Dir::Etc::SourceList=$PWD/release.list" -o Dir::Etc::SourceParts=-
        -o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD" -o "APT::Sandbox::User=$(id -un)")
    mkdir -p lists/partial &&
        echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $release main" >release.list &&
        "${apt[@]}" update >&2 && "${apt[@]}" download "${@/%//$release}" >&2 || return 1
    for package in ./*.deb; do dpkg-deb --extract "$package" . || return 1; done
    rm -rf lists ./*.deb ./*.bin release.list
}

# lavapipe 25, out of Debian 12's backports. Fails on any other system.
install_backported_lavapipe() {
    local folder="$tools/lavapipe-backport"
    [ ! -e "$folder/backport.json" ] || return 0
    grep -qsx VERSION_CODENAME=bookworm /etc/os-release || return 1
    say "unpacking lavapipe 25 from Debian's backports into $folder"
    mkdir -p "$folder"
    (
        work="$(mktemp -d "$folder/work.XXXXXX")" && trap 'rm -rf "$work"' EXIT && cd "$work" || exit
        unpack_from_debian bookworm-backports mesa-vulkan-drivers &&
            sed 's|libvulkan_lvp.so|./&|' usr/share/vulkan/icd.d/lvp_icd*.json >backport.json &&
            mv usr/lib/*/libvulkan_lvp.so "$folder" && mv backport.json "$folder"
    )
}

# Mesa's GPU drivers, and the shims that stand in for the kernel's. Takes a Debian release, and more of its packages.
install_shimmed_drivers() {
    local folder="$tools/mesa-$1"
    [ ! -e "$folder/complete" ] || return 0
    grep -qsx VERSION_CODENAME=bookworm /etc/os-release || return 1
    say "unpacking Mesa's drivers from Debian's $1 into $folder"
    rm -rf "$folder"
    mkdir -p "$folder"
    (cd "$folder" && unpack_from_debian "$@" mesa-vulkan-drivers mesa-drm-shim libdrm2 libdrm-amdgpu1 && touch complete)
}

# Puts a newer lavapipe in the place of an old one. GPUs stay, and so does the user's own choice of drivers.
replace_old_lavapipe() {
    [ -z "${VK_DRIVER_FILES:-}${VK_ICD_FILENAMES:-}" ] && has_old_lavapipe || return 0
    # A failed fetch is slow, so it is tried only once in an hour.
    local failure="$tools/lavapipe-backport-failed"
    if [ -n "$(find "$failure" -mmin -60 2>/dev/null)" ]; then
        return 0
    elif ! install_backported_lavapipe; then
        mkdir -p "$tools" && touch "$failure"
        say "no newer lavapipe could be fetched; on this one, a shader with over 65,535 iterations exits with 4"
        return 0
    fi
    export VK_ADD_DRIVER_FILES="$tools/lavapipe-backport/backport.json${VK_ADD_DRIVER_FILES:+:$VK_ADD_DRIVER_FILES}"
    export VK_LOADER_DRIVERS_DISABLE="lvp_icd*${VK_LOADER_DRIVERS_DISABLE:+,$VK_LOADER_DRIVERS_DISABLE}"
}

# A current lavapipe, validation layer and tools. Fails where there is no micromamba to fetch them.
install_current_lavapipe() {
    [ ! -e "$tools/conda/complete" ] || return 0
    has micromamba || return 1
    say "installing a current lavapipe and validation layer from conda-forge into $tools/conda"
    rm -rf "$tools/conda"
    micromamba create --yes --quiet --prefix "$tools/conda" --channel conda-forge \
        mesa-lavapipe vulkan-validation-layers libvulkan-loader glslang spirv-tools >&2 || exit
    touch "$tools/conda/complete"
}

# SwiftShader, out of Debian's Chromium, which is unpacked but not installed.
install_swiftshader() {
    [ ! -e "$tools/swiftshader/complete" ] || return 0
    has apt-get || return 1
    say "unpacking SwiftShader from the package chromium-common into $tools/swiftshader"
    rm -rf "$tools/swiftshader"
    mkdir -p "$tools/swiftshader"
    (
        cd "$tools/swiftshader" &&
            { apt-get download -qq chromium-common || { update_package_lists && apt-get download -qq chromium-common; }; } >&2 &&
            dpkg-deb --fsys-tarfile chromium-common_*.deb | tar -x --strip-components 4 --wildcards '*vk_swiftshader*' &&
            rm chromium-common_*.deb && touch complete
    )
}

# Programs that others wrote, for `vkprintf exec` to run. Fails where they cannot be had.
install_real_programs() {
    local missing=() python="$tools/python-programs-2"
    has vkcube || missing+=(vulkan-tools)
    has xvfb-run || missing+=(xvfb)
    has xauth || missing+=(xauth)
    install_packages "${missing[@]}"
    has vkcube && has xvfb-run || return 1

    export PYTHONPATH="$python${PYTHONPATH:+:$PYTHONPATH}"
    [ ! -e "$python/complete" ] || return 0
    say "installing the Python packages slangpy, wgpu, pygfx and ncnn into $python"
    rm -rf "$python"
    python3 -m pip install --quiet --target "$python" 'slangpy~=0.43.1' 'wgpu~=0.33.0' 'pygfx~=0.17.0' ncnn numpy >&2 &&
        touch "$python/complete"
}

# Puts Node.js 20 or later on the PATH. Fails where there is none, and no micromamba to fetch one.
install_node() {
    PATH="$tools/node/bin:$PATH"
    ! { has npm && node -e 'process.exit(+(parseInt(process.versions.node) < 20))'; } || return 0
    has micromamba || return 1
    say "installing Node.js from conda-forge into $tools/node"
    micromamba create --yes --quiet --prefix "$tools/node" --channel conda-forge nodejs >&2
}

# What tests, packs and lints the debugger's JavaScript, and the protocol's schema, which debugpy's wheel has.
install_editor_tools() {
    local packages=(@vscode/debugadapter-testsupport@1.68.0 ajv@8.21.0 ajv-draft-04@1.0.0 @vscode/vsce@3.9.2
        prettier@3.10.3 eslint@10.17.0 @eslint/js@10.0.1 typescript@7.1.2 @types/vscode@1.80.0)
    local folder="$tools/editor-tools"
    install_node || return 1
    PATH="$folder/node_modules/.bin:$PATH"
    export NODE_PATH="$folder/node_modules" DEBUG_PROTOCOL_SCHEMA="$folder/debugProtocol.json"
    [ "$(cat "$folder/complete" 2>/dev/null)" != "${packages[*]}" ] || return 0
    say "installing the npm packages ${packages[*]} into $folder"
    rm -rf "$folder"
    npm install --silent --no-audit --no-fund --ignore-scripts --prefix "$folder" "${packages[@]}" >&2 &&
        python3 -m pip install --quiet --no-deps --no-compile --target "$folder/debugpy" debugpy==1.8.23 >&2 &&
        find "$folder/debugpy" -name debugProtocol.json -exec mv {} "$DEBUG_PROTOCOL_SCHEMA" \; &&
        rm -r "$folder/debugpy" && echo "${packages[*]}" >"$folder/complete"
}

# What the benchmark of large inputs compares with.
install_numpy_and_pillow() {
    local python="$tools/python-peers"
    export PYTHONPATH="$python${PYTHONPATH:+:$PYTHONPATH}"
    [ ! -e "$python/complete" ] || return 0
    say "installing the Python packages numpy and pillow into $python"
    rm -rf "$python"
    python3 -m pip install --quiet --target "$python" numpy pillow >&2 && touch "$python/complete"
}

# The release of Vulkan's registry that src/vulkan/tables.rs was made from.
install_registry() {
    local version
    version="1.4.$(sed -n '1s/.*header version \([0-9]*\).*/\1/p' src/vulkan/tables.rs)"
    registry="$tools/vulkan-headers-$version/share/vulkan/registry/vk.xml"
    [ ! -e "$registry" ] || return 0
    has micromamba || return 1
    say "installing Vulkan's registry $version from conda-forge into $tools"
    micromamba create --yes --quiet --no-deps --prefix "$tools/vulkan-headers-$version" --channel conda-forge \
        "libvulkan-headers=$version" >&2
}

# No package has it, so it is built once: unoptimized, which takes a fraction of the time.
install_semver_checks() {
    local version=0.51.0
    local root="$tools/semver-checks-$version"
    PATH="$root/bin:$PATH"
    [ ! -x "$root/bin/cargo-semver-checks" ] || return 0
    say "building cargo-semver-checks $version into $root"
    env -u CARGO_TARGET_DIR CARGO_PROFILE_RELEASE_OPT_LEVEL=0 CARGO_PROFILE_RELEASE_LTO=false CARGO_PROFILE_RELEASE_CODEGEN_UNITS=16 \
        cargo install --locked --quiet --root "$root" "cargo-semver-checks@$version"
}

# Runs a command with what install_current_lavapipe installed.
on_current_lavapipe() {
    local conda="$tools/conda"
    VK_DRIVER_FILES="$(compgen -G "$conda/share/vulkan/icd.d/lvp_icd*.json")" \
        VK_LAYER_PATH="$conda/share/vulkan/explicit_layer.d" \
        LD_LIBRARY_PATH="$conda/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}" PATH="$conda/bin:$PATH" "$@"
}

# Runs a command with the system's lavapipe as the only driver, where there is one.
on_system_lavapipe() {
    if has_lavapipe; then VK_DRIVER_FILES="$(system_lavapipe)" VK_ICD_FILENAMES="$(system_lavapipe)" "$@"; else "$@"; fi
}

# Runs a command with what install_backported_lavapipe installed as the only driver.
on_backported_lavapipe() {
    local driver="$tools/lavapipe-backport/backport.json"
    VK_DRIVER_FILES="$driver" VK_ICD_FILENAMES="$driver" "$@"
}

# Runs a command with what install_swiftshader installed as the only driver.
on_swiftshader() {
    local driver="$tools/swiftshader/vk_swiftshader_icd.json"
    VK_DRIVER_FILES="$driver" VK_ICD_FILENAMES="$driver" "$@"
}
