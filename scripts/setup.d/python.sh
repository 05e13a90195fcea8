# shellcheck shell=bash
# The oldest Python that Tenon supports and one with sys.monitoring, for projects that ask for another version.
for version in 3.8 3.12; do
  if ! compgen -G "$HOME/.pyenv/versions/$version.*" >/dev/null; then
    export UV_PYTHON_INSTALL_DIR=${tools:?}/pythons
    if ! compgen -G "$UV_PYTHON_INSTALL_DIR/*$version*" >/dev/null; then
      if command -v micromamba >/dev/null; then
        micromamba create --quiet --yes --prefix "$UV_PYTHON_INSTALL_DIR/$version" --channel conda-forge "python=$version"
      else
        uv python install --no-bin "$version"
      fi
    fi
  fi
done
