name: Tenon
description: Judges a change by the repository's own tests, and writes the job's summary and annotations

inputs:
  path:
    description: The folder to judge
    default: .
  base:
    description: The branch, tag or commit to compare with. By default, the pull request's base, or what a push replaced.
    default: ""
  accept:
    description: Earlier tests, or their files, that the change may remove, skip or alter. One on each line.
    default: ""

runs:
  using: composite
  steps:
    - id: source
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        hash=$(find Cargo.* crates templates -type f -print0 | sort -z | xargs -0 sha256sum | sha256sum | cut -c 1-32)
        echo "key=tenon-$RUNNER_OS-$RUNNER_ARCH-$hash" >>"$GITHUB_OUTPUT"
    - id: cache
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/tenon
        key: ${{ steps.source.outputs.key }}
    - name: Build Tenon
      if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        version=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
        rustup toolchain install "$version" --profile minimal --no-self-update
        cargo "+$version" install --locked --root "$RUNNER_TEMP/tenon" --path crates/cli
    # Saved at once, since a job that fails on its verdict would save nothing at its end.
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/tenon
        key: ${{ steps.source.outputs.key }}
    # Ubuntu's AppArmor otherwise keeps bubblewrap from making a namespace.
    - name: Install the sandbox
      if: runner.os == 'Linux' && runner.environment == 'github-hosted'
      shell: bash
      run: |
        sudo apt-get update -qq && sudo apt-get install -y -qq bubblewrap
        sudo sysctl --ignore --write kernel.apparmor_restrict_unprivileged_userns=0
    - id: verify
      name: Judge the change
      shell: bash
      env:
        FOLDER: ${{ inputs.path }}
        BASE: ${{ inputs.base }}
        ACCEPT: ${{ inputs.accept }}
        BEFORE: ${{ github.event.merge_group.base_sha || github.event.before }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
      run: |
        # A new branch replaced nothing, and what a forced push replaced is no longer in the clone.
        if [ -n "$GITHUB_BASE_REF" ] || ! git -C "$FOLDER" cat-file -e "$BEFORE^{commit}" 2>/dev/null; then
          BEFORE=origin/${GITHUB_BASE_REF:-$DEFAULT_BRANCH}
        fi
        options=("--base=${BASE:-$BEFORE}")
        while IFS= read -r name; do
          [ -z "$name" ] || options+=("--accept=$name")
        done <<<"$ACCEPT"
        "$RUNNER_TEMP/tenon/bin/tenon" verify --github "${options[@]}" -- "$FOLDER"
