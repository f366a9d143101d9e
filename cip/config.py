"""The settings of a pipeline. `cip.pipeline_file` reads them from YAML."""

import difflib
import re
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    WithJsonSchema,
    create_model,
    model_validator,
)

from cip.metrics import METRICS
from cip.resources import METHODS

BUILT_IN_METHODS = sorted(file.stem.replace("_", "-") for file in METHODS.glob("[a-z]*.py"))
_OWN_METHOD = r"^[A-Za-z_][\w.]*:[A-Za-z_]\w*$"


def _known_method(name: str) -> str:
    if name in BUILT_IN_METHODS or re.fullmatch(_OWN_METHOD, name):
        return name
    near = difflib.get_close_matches(name.lower(), BUILT_IN_METHODS, n=1)
    choices = f"choose from {', '.join(BUILT_IN_METHODS)}, or name yours as package.module:name"
    cure = f"did you mean `{near[0]}`?" if near else choices
    raise ValueError(f"there is no method `{name[:80]}`; {cure}")


Method = Annotated[
    str,
    AfterValidator(_known_method),
    WithJsonSchema(
        {"anyOf": [{"enum": BUILT_IN_METHODS}, {"type": "string", "pattern": _OWN_METHOD}]}
    ),
]
Column = Literal[
    "id", "question", "context", "file", "answers", "evidence", "response", "target", "method",
    "repeat",
]  # fmt: skip
TargetProvider = Literal[
    "local",
    "vllm",
    "openai",
    "anthropic",
    "gemini",
    "deepseek",
    "together",
    "ollama",
    "vllm-server",
]
SearchProvider = Literal["none", "corpus", "wikipedia", "brave", "tavily", "searxng"]


class Settings(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False
    )


class InputSettings(Settings):
    path: str | None = Field(None, description="A file, folder, glob or s3:// prefix.")
    documents: str | None = Field(
        None,
        description="The folder or s3:// prefix where the paths of the `file` column start, and "
        "which they cannot leave. A row with no context and no file is asked of all of it.",
    )
    columns: dict[Column, str] = Field({}, description="Our column name to yours.")
    questions: list[str] = Field([], description="Asked of each context that has no question.")
    limit: int | None = Field(None, ge=1, description="Take only the first rows.")


class VllmSettings(Settings):
    tensor_parallel: int = Field(1, ge=1, description="GPUs that share one engine.")
    gpu_memory: float = Field(0.9, gt=0, le=1, description="The engine's share of each GPU.")
    options: dict[str, Any] = Field({}, description="Engine arguments, passed on to vLLM.")

    def __hash__(self) -> int:
        return hash((self.tensor_parallel, self.gpu_memory))

    @model_validator(mode="before")
    @classmethod
    def _read_options(cls, given: Any) -> Any:
        """GPUs are planned from our two settings, so vLLM's names for them set them too."""
        if not isinstance(given, dict) or not isinstance(given.get("options"), dict):
            return given
        options = _typed(given["options"])
        if "hf_token" in options:
            raise ValueError("settings are stored with the results, so put `hf_token` in HF_TOKEN")
        names = {"tensor_parallel_size": "tensor_parallel", "gpu_memory_utilization": "gpu_memory"}
        planned = {ours: options[theirs] for theirs, ours in names.items() if theirs in options}
        return given | planned | {"options": options}


def _typed(value: Any) -> Any:
    """A pipeline file's scalars arrive as text, and vLLM would take "false" for true."""
    if isinstance(value, dict):
        return {key: _typed(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_typed(item) for item in value]
    if not isinstance(value, str):
        return value
    if re.fullmatch(r"-?(\d+\.\d*|\.\d+|\d+(?=e))(e[-+]?\d{1,2})?", value):
        return float(value)
    flags = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
    return flags.get(value.lower(), value)


class ExtractorSettings(Settings):
    backend: Literal["local", "vllm", "openai", "parser"] = "local"
    model: str = Field(
        "HuggingFaceTB/SmolLM2-135M-Instruct",
        description="The base model; for `openai`, the name that the server knows.",
    )
    adapter: str | None = Field(
        "shipped",
        description="`shipped`, a PEFT folder, or null for an untuned model. With `openai` it is "
        "the name under which the server offers a cip adapter, and `shipped` means none.",
    )
    base_url: str | None = Field(None, description="For `openai`.")
    api_key_env: str | None = Field(None, description="The variable that holds the key.")
    vllm: VllmSettings = VllmSettings()
    ranker: str | None = Field(
        "cross-encoder/ms-marco-MiniLM-L6-v2",
        description="Ranks candidate passages. Null selects by words alone: faster, less recall.",
    )
    budget_chars: int = Field(3000, ge=200, description="The most evidence kept for a record.")
    max_sentences: int = Field(
        10, ge=1, description="How many of the best kept sentences are read for the graph."
    )
    rules: bool | None = Field(
        None,
        description="Dependency rules add what the model misses. Null: for the shipped adapter.",
    )

    @property
    def adds_rules(self) -> bool:
        shipped = self.adapter == "shipped" and self.backend in ("local", "vllm")
        return shipped if self.rules is None else self.rules


class SearchSettings(Settings):
    provider: SearchProvider = "none"
    path: str | None = Field(None, description="For `corpus`: pages with title, text and url.")
    url: str | None = Field(None, description="For `searxng`, or another provider's mirror.")
    api_key_env: str | None = Field(None, description="Replaces the provider's usual variable.")
    contact: str | None = Field(None, description="Wikipedia allows more to callers who give one.")
    results: int = Field(3, ge=1, le=20, description="Results for each query.")
    max_queries: int = Field(4, ge=1, le=4, description="Queries for each record.")
    deadline_s: float = Field(15, gt=0, description="For each query, once it may be sent.")
    requests_per_minute: float | None = Field(None, gt=0, description="Across the whole run.")
    store: bool = Field(True, description="False keeps the results' text out of the output.")
    replay: str | None = Field(
        None, description="A results folder whose stored searches answer in place of the provider."
    )

    @model_validator(mode="after")
    def _has_a_source(self) -> Self:
        if self.provider == "corpus" and not self.path:
            raise ValueError("the corpus provider needs `path`, a file of pages")
        if self.provider == "searxng" and not self.url:
            raise ValueError("the searxng provider needs `url`, the address of your instance")
        return self

    @property
    def enabled(self) -> bool:
        return self.provider != "none" or self.replay is not None


class Price(Settings):
    input: float = Field(ge=0, description="US dollars for a million input tokens.")
    output: float = Field(ge=0, description="US dollars for a million output tokens.")

    def of(self, input_tokens: int, output_tokens: int) -> float:
        return (input_tokens * self.input + output_tokens * self.output) / 1e6


class TargetSettings(Settings):
    name: str = Field(min_length=1, description="The `target` column of the results.")
    provider: TargetProvider = "local"
    model: str = Field(min_length=1)
    base_url: str | None = Field(None, description="Replaces the provider's address.")
    api_key_env: str | None = Field(None, description="Replaces the provider's usual variable.")
    temperature: float | None = Field(0.1, ge=0, le=2, description="Null sends none.")
    seed: int | None = Field(42, description="The repeat's number is added. Null sends none.")
    max_output_tokens: int = Field(128, ge=1)
    context_tokens: int | None = Field(
        None, ge=1, description="The window. Longer prompts are `too_long` and are never sent."
    )
    tokenizer: str | None = Field(None, description="A hub name, for exact token estimates.")
    concurrency: int = Field(8, ge=1, description="Calls under way at once, across the run.")
    requests_per_minute: float | None = Field(None, gt=0)
    tokens_per_minute: float | None = Field(None, gt=0)
    timeout_s: float = Field(120, gt=0)
    max_retries: int = Field(5, ge=0)
    max_error_streak: int = Field(10, ge=1, description="Failures in a row that stop the run.")
    price: Price | None = Field(None, description="Unknown if left out: cost is then null.")
    vllm: VllmSettings = VllmSettings()

    @property
    def in_process(self) -> bool:
        return self.provider in ("local", "vllm")


class JudgeSettings(TargetSettings):
    name: str = Field("judge", min_length=1, description="What messages and estimates call it.")
    temperature: float | None = Field(0, ge=0, le=2, description="Null sends none.")
    max_output_tokens: int = Field(2048, ge=1)


class RagSettings(Settings):
    embedder: str = "sentence-transformers/all-MiniLM-L6-v2"
    chunks: int = Field(5, ge=1, description="How many chunks `rag` shows.")
    chunk_chars: int = Field(600, ge=50, description="The size of `rag`'s chunks.")
    reranker: str = Field(
        "cross-encoder/ms-marco-MiniLM-L6-v2", description="The cross-encoder of `rag-rerank`."
    )


class ScorerSettings(Settings):
    verifier: Literal["entailment", "graph", "judge", "cascade"] = "entailment"
    model: str = Field(
        "cross-encoder/nli-deberta-v3-xsmall", description="Any model with an entailment label."
    )
    adapter: str | None = Field(
        "shipped",
        description="A folder with an adapter and its calibration, or null. "
        "`shipped` applies to the default model only.",
    )
    embedder: str = Field(
        "sentence-transformers/all-MiniLM-L6-v2",
        description="Finds the source of a paraphrase, and causes or effects that are one thing.",
    )
    languages: list[str] = Field(
        ["en"],
        description="What the model can judge, as ISO 639-1 codes. "
        "Others are `unjudged`, unless a judge is used.",
    )
    judge: JudgeSettings | None = Field(None, description="For `judge` and `cascade`.")
    judge_chars: int = Field(
        12000, ge=1000, description="The most source text in one call to the judge."
    )
    sure: float = Field(
        0.85,
        ge=0.5,
        le=1,
        description="With `cascade`, a local verdict stands if it is at least this likely.",
    )

    @model_validator(mode="after")
    def _has_its_judge(self) -> Self:
        if self.verifier in ("judge", "cascade") and self.judge is None:
            raise ValueError(
                f"the {self.verifier} verifier needs `judge`, with a target's settings"
            )
        return self

    @property
    def uses_entailment(self) -> bool:
        return self.verifier in ("entailment", "cascade")

    @property
    def used_judge(self) -> JudgeSettings | None:
        return self.judge if self.verifier in ("judge", "cascade") else None


class CheckSettings(Settings):
    max_failed_share: float = Field(0.05, ge=0, le=1, description="Of `too_long` and `error` rows.")


class StoreSettings(Settings):
    contexts: bool = Field(
        True, description="False stores a context's hash and its cited spans, not its whole text."
    )


class PoolSettings(Settings):
    actors: int | None = Field(None, ge=1, description="Null fits the pool to the cluster.")
    gpus: float | None = Field(None, ge=0, description="For each actor. Null chooses.")


class ResourceSettings(Settings):
    select: PoolSettings = Field(PoolSettings(), description="Where it has a pool of its own.")
    extract: PoolSettings = PoolSettings()
    answer: PoolSettings = Field(PoolSettings(), description="For each target's pool.")
    score: PoolSettings = PoolSettings()


_THRESHOLDS: dict[str, Any] = {
    name: (float | None, Field(None, ge=0, le=metric.top, description=metric.threshold))
    for name, metric in METRICS.items()
    if metric.threshold
}
Thresholds = create_model("Thresholds", __base__=Settings, **_THRESHOLDS)


class NightlySettings(Settings):
    methods: list[Method] = Field([], description="Those that the gate judges. Empty means all.")
    thresholds: Thresholds = Thresholds()
    alpha: float = Field(
        0.05, ge=0.001, lt=1, description="The most nights with a false alarm, over all tests."
    )
    webhook_env: str = Field(
        "CIP_WEBHOOK_URL", description="The variable that holds the address to tell, if it is set."
    )


class ServeSettings(Settings):
    api_key_env: str = Field("CIP_API_KEY", description="The variable with the callers' key.")
    min_chars: int = Field(6000, ge=200, description="A shorter chat message is not refined.")
    max_body_bytes: int = Field(16 * 2**20, ge=1, description="A larger request gets 413.")
    max_requests: int = Field(64, ge=1, description="Under way at once. One more gets 429.")


class Pipeline(Settings):
    format: Literal[1] = 1
    input: InputSettings = InputSettings()
    output: str | None = Field(None, description="The results folder.")
    extractor: ExtractorSettings = ExtractorSettings()
    search: SearchSettings = SearchSettings()
    targets: list[TargetSettings] = Field(
        [TargetSettings(name="small", model="HuggingFaceTB/SmolLM2-360M-Instruct")], min_length=1
    )
    methods: list[Method] = Field(["direct", "cip-focused"], min_length=1)
    repeats: int = Field(1, ge=1)
    prompts: dict[Method, str] = Field({}, description="Templates that replace ours.")
    rag: RagSettings = RagSettings()
    scorer: ScorerSettings = ScorerSettings()
    checks: CheckSettings = CheckSettings()
    store: StoreSettings = StoreSettings()
    budget_usd: float | None = Field(None, ge=0, description="The run stops before passing it.")
    resources: ResourceSettings = ResourceSettings()
    nightly: NightlySettings = NightlySettings()
    serve: ServeSettings = ServeSettings()

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        listed = {"target": [t.name for t in self.targets], "method": list[str](self.methods)}
        for kind, names in listed.items():
            if twice := [name for name in names if names.count(name) > 1]:
                raise ValueError(f"the {kind} {twice[0]!r} is listed twice; keep or rename one")
        unpriced = [t.name for t in self.chat_models if not t.in_process and t.price is None]
        if self.budget_usd is not None and unpriced:
            raise ValueError(f"budget_usd needs a `price` on the target {unpriced[0]!r}")
        return self

    @property
    def chat_models(self) -> list[TargetSettings]:
        """Return the targets, and the judge if one is used."""
        return [*self.targets, *filter(None, [self.scorer.used_judge])]
