"""Downloads a SmolLM2 or Granite 3 model from Hugging Face and writes it as quantised GGUF, with no need for torch.

Usage: to_gguf.py REPOSITORY Q4_0|Q8_0 FOLDER OUTPUT
"""

import json
import struct
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from huggingface_hub import snapshot_download

# By `model_type`: the architecture, and llama.cpp's name for the way in which text is split before it is tokenised.
FAMILIES = {"llama": (gguf.MODEL_ARCH.LLAMA, "smollm"), "granite": (gguf.MODEL_ARCH.GRANITE, "refact")}


def add_shape(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_vocab_size(config["vocab_size"])
    if config["model_type"] == "granite":
        writer.add_attention_scale(config["attention_multiplier"])
        writer.add_embedding_scale(config["embedding_multiplier"])
        writer.add_residual_scale(config["residual_multiplier"])
        writer.add_logit_scale(config["logits_scaling"])


def add_tokenizer(writer: gguf.GGUFWriter, config: dict[str, Any], folder: Path) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    ids = tokenizer["model"]["vocab"] | {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    special = {token["id"] for token in tokenizer["added_tokens"] if token["special"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(FAMILIES[config["model_type"]][1])
    writer.add_token_list(sorted(ids, key=ids.get))
    writer.add_token_types([gguf.TokenType.CONTROL if n in special else gguf.TokenType.NORMAL for n in range(len(ids))])
    writer.add_token_merges(
        [pair if isinstance(pair, str) else " ".join(pair) for pair in tokenizer["model"]["merges"]]
    )
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_unk_token_id(0)
    writer.add_add_bos_token(False)
    writer.add_add_space_prefix(False)
    writer.add_chat_template(json.loads((folder / "tokenizer_config.json").read_bytes())["chat_template"])


def tensors(shard: Path) -> Iterator[tuple[str, np.ndarray]]:
    file = np.memmap(shard, np.uint8, "r")
    (length,) = struct.unpack("<Q", bytes(file[:8]))
    index, data = json.loads(bytes(file[8 : 8 + length])), file[8 + length :]
    index.pop("__metadata__", None)
    for name, entry in index.items():
        if entry["dtype"] != "BF16":
            sys.exit(f"{name} is {entry['dtype']}; only BF16 weights can be converted")
        start, end = entry["data_offsets"]
        # BF16 is the upper half of an F32.
        bits = np.asarray(data[start:end]).view(np.uint16).astype(np.uint32) << 16
        yield name, bits.view(np.float32).reshape(entry["shape"])


def add_weights(writer: gguf.GGUFWriter, config: dict[str, Any], folder: Path, precision: str) -> None:
    writer.add_file_type(gguf.LlamaFileType[f"MOSTLY_{precision}"])
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    names = gguf.get_tensor_name_map(FAMILIES[config["model_type"]][0], config["num_hidden_layers"])
    rotary_heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for shard in sorted(folder.glob("*.safetensors")):
        for source, tensor in tensors(shard):
            if heads := rotary_heads.get(source.split(".")[-2]):
                # llama.cpp interleaves the two halves of each rotary head.
                tensor = tensor.reshape(heads, 2, -1, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)
            name = names[source.removesuffix(".weight")]
            # The embedding also picks each next token, and suffers most from rounding.
            rounded = "Q8_0" if name == "token_embd" else precision
            kind = gguf.GGMLQuantizationType["F32" if tensor.ndim == 1 else rounded]
            writer.add_tensor(f"{name}.weight", gguf.quantize(tensor, kind), raw_dtype=kind)


def main(repository: str, precision: str, folder: Path, output: Path) -> None:
    files = ["config.json", "tokenizer*.json", "model*.safetensors"]
    snapshot_download(repository, local_dir=folder, allow_patterns=files, token=False)
    config = json.loads((folder / "config.json").read_bytes())
    writer = gguf.GGUFWriter(output, config["model_type"])
    writer.add_name(repository.split("/")[-1])
    add_shape(writer, config)
    add_tokenizer(writer, config, folder)
    add_weights(writer, config, folder, precision)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], Path(sys.argv[3]), Path(sys.argv[4]))
