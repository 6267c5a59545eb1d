import click

from abduce.api.files import locate
from abduce.api.rule_base import programs_for
from abduce.cases.answers import find_variable
from abduce.model.source import Source
from abduce.ui.terminal.screen import Screen


@click.command("graph")
@click.argument("kb_name", metavar="KB")
@click.option(
    "--as",
    "form",
    type=click.Choice(["tree", "dot", "mermaid"]),
    default="tree",
    help="A tree to read (the default), or text for Graphviz or Mermaid to draw.",
)
@click.option(
    "--goal",
    "goals",
    metavar="NAME",
    multiple=True,
    help="Start from this in place of the file's goals. May be repeated.",
)
def command(kb_name: str, form: str, goals: tuple[str, ...]) -> None:
    """Show how the goals depend on rules and questions."""
    from abduce.authoring.graph import Graph

    model = programs_for(Source.read(locate(kb_name)), needs_goal=not goals).model
    chosen = dict.fromkeys(find_variable(model, goal, any_instance=True)[1].name for goal in goals)
    graph, screen = Graph(model, chosen or model.goals_and_documents), Screen()
    if form == "tree":
        screen.explanation(graph.tree())
    else:
        screen.line(graph.dot() if form == "dot" else graph.mermaid(), wrap=False)
