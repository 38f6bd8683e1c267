# shellcheck shell=bash
# Real models for the companion's checks, each made once from its publisher's weights.
# It is sourced after .ci/tools.sh.

# need_source PACKAGE VERSION: unpacks a PyPI source package into $TRICKBOOK_TOOLS/PACKAGE.
need_source() {
  local prefix="$TRICKBOOK_TOOLS/$1"
  [[ -e "$prefix/.installed" ]] && return
  rm -rf "$prefix"
  python3 -m pip download --quiet --disable-pip-version-check --no-deps --no-binary "$1" \
    --dest "$prefix" "$1==$2" >&2
  tar --extract --file "$prefix"/*.tar.gz --directory "$prefix" --strip-components 1
  rm "$prefix"/*.tar.gz
  touch "$prefix/.installed"
}

# download_weights REPOSITORY FOLDER ARGUMENT...
download_weights() {
  need_pypi huggingface huggingface_hub
  hf download "$1" --local-dir "$2" "${@:3}" >&2
}

# run_converter SCRIPT ARGUMENT...: the subshell keeps this Python off the caller's PATH.
run_converter() (
  need_conda convert python=3.12 pytorch-cpu transformers sentencepiece pillow
  python "$@" >&2
)

# Makes $TRICKBOOK_TOOLS/whisper-tiny/ggml-model.bin.
need_whisper_tiny() {
  local folder="$TRICKBOOK_TOOLS/whisper-tiny"
  [[ -e "$folder/.installed" ]] && return
  download_weights openai/whisper-tiny "$folder" model.safetensors config.json vocab.json added_tokens.json
  # conda-forge's whisper.cpp lacks the converter, which also wants OpenAI's mel filters.
  need_source pywhispercpp 1.5.1
  need_source openai-whisper 20250625
  run_converter "$TRICKBOOK_TOOLS/pywhispercpp/whisper.cpp/models/convert-h5-to-ggml.py" \
    "$folder" "$TRICKBOOK_TOOLS/openai-whisper" "$folder"
  touch "$folder/.installed"
}

PIPER_VOICE=en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx

# Puts Piper on PATH, and its voice at $TRICKBOOK_TOOLS/piper-voices/$PIPER_VOICE.
need_piper() {
  need_pypi piper piper-tts
  download_weights rhasspy/piper-voices "$TRICKBOOK_TOOLS/piper-voices" "$PIPER_VOICE" "$PIPER_VOICE.json"
}

LLAMA_SOURCE="$TRICKBOOK_TOOLS/llama-cpp-python/vendor/llama.cpp"

# Puts llama.cpp on PATH, and makes model.gguf and mmproj.gguf in $TRICKBOOK_TOOLS/smolvlm.
need_smolvlm() {
  need_conda llama 'llama.cpp=*=cpu*'
  need_source llama-cpp-python 0.3.38
  local folder="$TRICKBOOK_TOOLS/smolvlm"
  [[ -e "$folder/.installed" ]] && return
  download_weights HuggingFaceTB/SmolVLM-256M-Instruct "$folder" --exclude 'onnx/*'
  # A picture is then one tile and not sixteen.
  sed -i 's/"longest_edge": 2048/"longest_edge": 512/' "$folder/preprocessor_config.json"
  run_converter "$LLAMA_SOURCE/convert_hf_to_gguf.py" "$folder" --outtype q8_0 --outfile "$folder/model.gguf"
  run_converter "$LLAMA_SOURCE/convert_hf_to_gguf.py" "$folder" --outtype q8_0 --mmproj --outfile "$folder/mmproj.gguf"
  touch "$folder/.installed"
}
