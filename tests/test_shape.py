"""What import-linter cannot see."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import grimp

SOURCES = sorted(Path(__file__).parents[1].glob("app/crowdgauge/**/*.py"))


def test_no_module_imports_itself_by_any_way_round():
    graph = grimp.build_graph("crowdgauge", "crowdgauge_engine", "crowdgauge_training", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) > len(SOURCES)


def test_nothing_assigns_into_a_station():
    stores = [
        f"{path.name}: {text}"
        for path in SOURCES
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load)
        if "station." in (text := ast.unparse(node))
    ]
    assert stores == []


def test_few_files_know_a_figure_by_name():
    naming = [path.name for path in SOURCES if "peak_density" in path.read_text("utf-8")]
    assert 0 < len(naming) <= 5, naming
