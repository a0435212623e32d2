#!/usr/bin/env bash
# Installs what the kit needs, then runs Gofer beside its peers. See README.md.
set -euo pipefail
cd "$(dirname "$0")/.."

suite=${1:-main}
[[ $suite =~ ^(setup|main|all)$ ]] || { echo "usage: bench/make.sh [setup|all]" >&2; exit 2; }
export BENCH_PEERS=${BENCH_PEERS:-${XDG_CACHE_HOME:-$HOME/.cache}/gofer-bench}
export PATH=$PATH:/usr/sbin:/sbin
python=$PWD/.venv/bin/python
uv=$PWD/.venv/bin/uv
results=${BENCH_RESULTS:-bench/results}
runs=(--runs "${BENCH_RUNS:-3}")
read -ra workloads <<<"${BENCH_WORKLOADS:-form wizard portal}"

install_programs() {
    local missing=() sudo=() pair
    for pair in ffmpeg:ffmpeg ip:iproute2 unshare:util-linux; do
        command -v "${pair%:*}" >/dev/null || missing+=("${pair#*:}")
    done
    ((${#missing[@]})) || return 0
    command -v apt-get >/dev/null || { echo "Install ${missing[*]}, then run this again." >&2; exit 1; }
    ((EUID == 0)) || sudo=(sudo)
    echo "Installing ${missing[*]}"
    "${sudo[@]}" apt-get update -qq
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# Installs each requirement in turn, so that a later one overrides an earlier one's pin.
install_peer() {
    local venv=$BENCH_PEERS/$1 requirement
    shift
    [[ -x $venv/bin/python && -f $venv/installed && $(<"$venv/installed") == "$*" ]] && return
    echo "Installing $*"
    "$uv" venv --quiet --no-config --clear --python "$python" "$venv"
    for requirement; do
        "$uv" pip install --quiet --no-config --python "$venv" --compile-bytecode "$requirement"
    done
    echo "$*" >"$venv/installed"
}

install_programs
# The kit runs with no network, so Gofer's servers and Chromium are fetched now.
"$python" -c 'from gofer_cli.stack import cache, system; cache.fetch(); system.install_missing()'
[[ $suite == main ]] || "$python" -c 'from gofer_cli.eval.apps import hosting; hosting.installed()'
install_peer playwright playwright==1.66.1
install_peer browser-use browser-use==0.13.14
# Skyvern's own pin, Playwright 1.46, inspects the whole call stack on every browser call.
install_peer skyvern 'skyvern[server]==1.0.56' playwright==1.66.1
[[ $suite == setup ]] && exit

mkdir -p "$results"
"$python" -m bench.run gofer gofer_replay browser_use skyvern skyvern_v1 playwright_script \
    "${runs[@]}" --cold-runs "${BENCH_COLD_RUNS:-1}" --workloads "${workloads[@]}" --json "$results/latest.json"
# A run whose results go elsewhere leaves the docs alone.
"$python" -m bench.chart --results "$results/latest.json" --svg "${BENCH_RESULTS:-docs}/performance.svg"
[[ $suite == all ]] || exit 0

"$python" -m bench.apps --json "$results/apps.json"
"$python" -m bench.blocks "${runs[@]}" --json "$results/blocks.json"
"$python" -m bench.startup "${runs[@]}" --json "$results/startup.json"
"$python" -m bench.gateway "${runs[@]}" --json "$results/gateway.json"
"$python" -m bench.agents "${runs[@]}" --json "$results/agents.json"
"$python" -m bench.sessions "${runs[@]}" --json "$results/sessions.json"
"$python" -m bench.clients "${runs[@]}" --json "$results/clients.json"
"$python" -m bench.page_actions "${runs[@]}" --json "$results/page-actions.json"
"$python" -m bench.history "${runs[@]}" --json "$results/history.json"
"$python" -m bench.load --json "$results/load.json"
"$python" -m bench.load --split --count 300 --json "$results/load-split.json"
"$python" -m bench.studio "${runs[@]}" --json "$results/studio.json"
"$python" -m bench.editor "${runs[@]}" --json "$results/editor.json"
"$python" -m bench.documents "${runs[@]}" --json "$results/documents.json"
"$python" -m bench.transfer "${runs[@]}" --json "$results/transfer.json"
"$python" -m bench.secrets "${runs[@]}" --json "$results/secrets.json"
"$python" -m bench.mutations --json "$results/mutations.json"
"$python" -m bench.run skyvern_code --runs 1 --workloads portal --json "$results/skyvern-code.json"
"$python" -m bench.observe gofer playwright browser_use skyvern "${runs[@]}" --json "$results/observe.json"
