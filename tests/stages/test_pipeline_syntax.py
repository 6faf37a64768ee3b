"""How pipelines are spelled, saved in files, and reported when they are wrong."""

from pathlib import Path

import pytest
from harness import imgkiln, picture, read_log
from stage_tools import assert_close, through_files

GRAVITY_SPELLINGS = {
    "centre": "center",
    "Top": "north",
    "middle-left": "west",
    "bottom-right": "southeast",
    "left bottom": "southwest",
    "North_West": "northwest",
}
BAD_GRAVITIES = ["top-bottom", "top-", "left-top-top", "30x20", "30%", "101%x0%", "5%x5%x"]


@pytest.fixture(autouse=True)
def input_picture(in_scratch_directory):
    picture(24, 18).save("in.png")


def result_of(pipeline, **options):
    return through_files(pipeline, ["in.png"], **options)[0]


def refusal_of(pipeline):
    messages = imgkiln("-o", "out/", pipeline, "in.png", status=2).messages
    assert not Path("out").exists()
    return messages


def marked_text(messages):
    """What stands above the caret and its tail."""
    lines = messages.splitlines()
    index = next(i for i, line in enumerate(lines) if line.strip().startswith("^"))
    return lines[index - 1][lines[index].index("^") : len(lines[index])]


@pytest.mark.parametrize(
    ("spelling", "plain"),
    [
        ("  GRAY |\tBlur : 5 , 1.5 ", "gray|blur:5,1.5"),
        ("blur:SIGMA = 15e-1,Size=5,AXIS=XY", "blur:5,1.5"),
        ('blur:"5",sigma="+1.50"', "blur:5,1.5"),
        ("resize:12X7,BOX", "resize:12x7,box"),
        ("resize:filter=box,size=12 × 7", "resize:12x7,box"),
        ("resize:50 %", "resize:12x9"),
        ("crop:5 x 4 + 1 + 2", "crop:5x4+1+2"),
        ("short:n=9|brightness:f=.5|gamma:g=2", "short:9|brightness:0.5|gamma:2"),
        ("threshold:n=9|colormap:name=hue", "threshold:9|colormap:hue"),
        ("rotate:degrees=5,color=#FF0000", "rotate:5,red"),
        ("pad:30x30,colour=008080ff", "pad:30x30,Teal"),
        (
            "fit:12|cover:9|crop:7|pad:11|crop:5+1+2",
            "fit:12x12|cover:9x9|crop:7x7|pad:11x11|crop:5x5+1+2",
        ),
        ("pad:30,#F0a|pad:40,#1238", "pad:30x30,ff00aa|pad:40x40,11223388"),
        *((name, "gray") for name in ("grey", "Grayscale", "greyscale")),
        *((f"pad:30,gravity={a}", f"pad:30,gravity={b}") for a, b in GRAVITY_SPELLINGS.items()),
        ("pad:40|overlay:in.png,top-right", "pad:40|overlay:in.png,northeast"),
        (
            "crop:ratio=2 : 1|crop:ratio=3/2|crop:aspect=4x3",
            "crop:ratio=2|crop:ratio=1.5|crop:16x12",
        ),
        ("normalize:2%", "normalize:percent=2"),
        ("convolve: 1  2 1 ;\n 2 4 2 ; 1 2 1 ;", "convolve:matrix=1 2 1;2 4 2;1 2 1"),
        ("convolve:1 2 1,8,3", "convolve:1 2 1,offset=3,divisor=8"),
        ("blur:3|convolve:1,2,offset=1", "blur:3|convolve:0 1 0,2,1"),
        ("gray |\n invert\n| flip\nflop", "gray|invert|flip|flop"),
        ("gray\u00a0|\u00a0blur:5\u200b", "gray|blur:5"),
        ("|".join(["invert"] * 255 + ["flip"]), "invert|flip"),
    ],
)
def test_spellings_of_one_pipeline(spelling, plain):
    assert_close(result_of(spelling), result_of(plain))


def test_incremental_runs_follow_a_pipelines_meaning_and_not_its_spelling():
    def status(pipeline):
        imgkiln("--incremental", "--log", "log", "-o", "out/", pipeline, "in.png")
        return read_log("log")["in.png"]["status"]

    picture(5, 5).save("top.png")
    assert status("diffuse:2|pad:30x30|overlay:top.png") == "ok"
    assert status("Diffuse:rate=.25,steps=2 | pad:30X30,#ffffff|overlay:./top.png") == "skipped"
    assert status("diffuse:2,hold=0|pad:30x30|overlay:top.png") == "ok"
    picture(5, 5, seed=1).save("top.png")
    assert status("diffuse:2,hold=0|pad:30x30|overlay:top.png") == "ok"


@pytest.mark.parametrize("name", ["a,b|c.png", "k=v.png", " Big Logo # 1.PNG"])
def test_a_quoted_file_name_is_taken_as_it_is(name):
    picture(24, 18, seed=3).save(name, "png")
    Path("recipe").write_text(f'overlay:"{name}" , center # a comment\n')
    for pipeline in (f'overlay:file="{name}"|copy', "@recipe"):
        assert_close(result_of(pipeline), picture(24, 18, seed=3))


@pytest.mark.parametrize(
    ("pipeline", "marked", "message"),
    [
        ("gray|blurr:5", "blurr", "unknown stage 'blurr'; did you mean 'blur'?"),
        ("mono", "mono", "did you mean 'gray'?"),
        ("reisze:5x5", "reisze", "did you mean 'resize'?"),
        ("thumbnail:5x5", "thumbnail", "did you mean 'fit'?"),
        ("xyzzy", "xyzzy", "--help lists the stages"),
        ("photos/cat.jpg", "photos/cat.jpg", "the pipeline comes before the inputs"),
        ("'gray'", "'gray'", "only for the shell"),
        ("gray||flip", "|", "a stage is missing"),
        ("|gray", "|", "a stage is missing"),
        ("gray|", "", "a stage is missing"),
        ("gray,flip", ",flip", "stages are joined by '|'"),
        ("gray flip", "flip", "stages are joined by '|'"),
        ("blur:5,gray", "gray", "stages are joined by '|'"),
        ("blur:5 resize:9x9", "5 resize:9x9", "stages are joined by '|'"),
        ("blur 5", "5", "values follow a colon"),
        ("blur=5", "=5", "values follow a colon"),
        ("gray:1", "1", "takes no values"),
        ("gray|blur:4", "4", "stage 2 (blur): size must be an odd number from 1 to 255, got '4'"),
        ("blur:257", "257", "from 1 to 255"),
        ("blur:5.5", "5.5", "odd number"),
        ("blur:99999999999999999999", "99999999999999999999", "odd number"),
        ("blur", "blur", "needs a size or a sigma"),
        ("blur:", "", "a value is missing"),
        ("blur:5,,1", ",", "a value is missing"),
        ("blur:sigma=43", "43", "the limit is 255"),
        ("blur:5,sgima=2", "sgima", "unknown key 'sgima'; did you mean 'sigma'?"),
        ("blur:5,size=7", "size", "size is given twice"),
        ("blur:sigma=1,5", "5", "decimals take a point"),
        ("blur:5,1,x", "x", "write axis=x"),
        ("blur:5,border=reflekt", "reflekt", "did you mean 'reflect'?"),
        ("gamma:2,2", "2", "decimals take a point"),
        *(
            (f"gamma:{bad}", bad, "a number from 0.01")
            for bad in ("nan", "inf", "1e999", "0x2", "0")
        ),
        ("median", "median", "SIZE is missing"),
        ("median:17", "17", "from 3 to 15"),
        ("diffuse:5,0.3", "0.3", "from 0 to 0.25"),
        ("resize:512", "512", "a square is 512x512"),
        ("resize:800x600>", "800x600>", "'fit'"),
        *((f"resize:{bad}", bad, "WxH") for bad in ("0x5", "5x0", "x", "-5x5", "0%", "5x5+1+1")),
        ("resize:4294967301x5", "4294967301x5", "from 1 to 1000000"),
        ("resize:9x9,lanczos3", "lanczos3", "did you mean 'lanczos'?"),
        ("cover:9x", "9x", "must be WxH,"),
        ("fit:50%", "50%", "must be WxH, Wx or xH"),
        ("crop:9x9+1", "9x9+1", "WxH+X+Y"),
        ("pad:9x9,#12345", "#12345", "rrggbb"),
        ("pad:9x9,whte", "whte", "did you mean 'white'?"),
        ("flatten:transparent", "transparent", "must be opaque"),
        ("threshold:otso", "otso", "did you mean 'otsu'?"),
        ("threshold:256", "256", "from 0 to 255, otsu or adaptive"),
        ("threshold:9,size=5", "5", "only goes with threshold:adaptive"),
        ("convolve:1 2;3 4", "1 2;3 4", "odd sides, got 2x2"),
        ("convolve:1 2 1;1 2", "1 2 1;1 2", "row 1 has 3 and row 2 has 2"),
        ("convolve:1 a 1", "1 a 1", "got 'a'"),
        ("convolve:1-2 1", "1-2 1", "got '1-2'"),
        ("convolve:1,2,1", "2", "a row takes spaces"),
        ("convolve:1,4,6,5,1", "5", "lists take spaces"),
        ("convolve:" + "1 " * 17, "1 " * 16 + "1", "more than 15 columns"),
        ("convolve:" + "1;" * 17, "1;" * 17, "more than 15 rows"),
        ("convolve:1,divisor=0", "0", "must not be 0"),
        ("convolve:9,divisor=1e-300", "9", "over the limit"),
        ("overlay:absent.png", "absent.png", "absent.png: No such file"),
        ("overlay:.", ".", "Is a directory"),
        ("overlay:in.png,cneter", "cneter", "did you mean 'center'?"),
        *((f"cover:9,gravity={bad}", bad, "a focus such as") for bad in BAD_GRAVITIES),
        ("pad:9,gravity=30%x20%", "30%x20%", "south or southeast, got"),
        ("cover:9,box,north", "north", "write gravity=north"),
        ("crop:9x9+0+0,gravity=top", "top", "does not go with +X+Y"),
        ("crop", "crop", "either a size or a ratio"),
        ("crop:9x9,ratio=2", "2", "either a size or a ratio"),
        ("crop:16:9", "16:9", "ratio=W:H"),
        *((f"crop:ratio={bad}", bad, "such as 16:9") for bad in ("0", "1:0", "-4:-3", "4:", "a")),
        ("require", "require", "needs a size or a ratio"),
        ("require:ratio=3:4", "3:4", "from 1 to"),
        ("bucket:60,step=61", "61", "no room for sides that are multiples of 61"),
        ("trim|" * 8 + "deskew", "deskew", "the limit of 8 stages that look at pixels"),
        ("deskew:46", "46", "from 0.5 to 45"),
        ("blur:2", "2", "write blur:sigma=2"),
        ("blur:1.5", "1.5", "write blur:sigma=1.5"),
        ("pad:9x9,128", "128", "rrggbb"),
        ("overlay:in.png,width=80", "80", "must be a percentage"),
        ("overlay:in.png,opacity=50", "50", "from 0 to 1"),
        ("overlay:a=b.png", "a", "double quotes"),
        ('overlay:"in.png', '"in.png', "never closed"),
        ('overlay:"in".png', ".png", "after the closing quote"),
        ("gray|spheres:9x9", "spheres", "must stand first"),
        ("resize:9×9|blur:6", "6", "odd number"),
        ("flip|" * 100 + "blur:6" + "|flop" * 100, "6", "stage 101 (blur)"),
        ("flip|" * 256 + "flop", "flop", "the limit of 256 stages"),
    ],
)
def test_a_mistake_is_marked_and_explained(pipeline, marked, message):
    messages = refusal_of(pipeline)
    assert message in messages
    assert marked_text(messages) == marked


def test_a_mistake_shows_the_stages_usage():
    assert "blur[:SIZE[,SIGMA]][,axis=xy|x|y][,border=reflect|clamp]" in refusal_of("blur:4")


@pytest.mark.parametrize("cut", [0, 20, 200])
def test_a_broken_overlay_is_a_usage_error(cut):
    Path("top.png").write_bytes(Path("in.png").read_bytes()[:cut])
    assert marked_text(refusal_of("overlay:top.png")) == "top.png"


RECIPE = """\
# Thumbnails, "framed | and marked
  #indented, and without a space

gray | blur:3   # not too much, "soft"
pad:30x30,#102030 #
convolve:1 2 1;  # a matrix may take several lines
         2 4 2;
         1 2 1
overlay:logo.png, north |
flip"""
SAME_AS_RECIPE = (
    "gray|blur:3|pad:30x30,102030|convolve:1 2 1;2 4 2;1 2 1|overlay:recipes/logo.png,north|flip"
)


@pytest.mark.parametrize(
    "saved",
    [
        RECIPE,
        RECIPE + "\n\n",
        "\ufeff" + RECIPE.replace("\n", "\r\n") + "\r\n",
        RECIPE.replace("\n", "\r"),
        RECIPE.replace("\n", " \t\n") + "  ",
    ],
    ids=["plain", "blank lines", "BOM and CRLF", "CR", "trailing spaces"],
)
def test_a_pipeline_file_as_people_save_it(saved):
    Path("recipes").mkdir()
    picture(9, 7, 4).save("recipes/logo.png")
    Path("recipes/web.txt").write_bytes(saved.encode())
    assert_close(result_of("@recipes/web.txt"), result_of(SAME_AS_RECIPE))


def test_a_pipeline_from_a_pipe_names_files_from_the_current_directory():
    piped = result_of("@/dev/stdin", input=b"flip\noverlay:in.png,opacity=0.5\n")
    assert_close(piped, result_of("flip|overlay:in.png,opacity=0.5"))


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        (b"gray\r\n\r\nblur:4\r\n", "recipe:3: stage 2 (blur): size"),
        (b"gray #soft\n", "needs a space after its '#'"),
        (b"blur:5 #soft\n", "needs a space after its '#'"),
        (b"", "recipe: the pipeline is empty"),
        (b"# nothing yet\n", "recipe: the pipeline is empty"),
        (b"gray\0\0flip", "binary data"),
        *(("gray\n".encode(name), "UTF-16") for name in ("utf-16", "utf-16-le", "utf-16-be")),
    ],
)
def test_a_wrong_pipeline_file_is_refused_by_name(contents, message):
    Path("recipe").write_bytes(contents)
    assert message in refusal_of("@recipe")


@pytest.mark.parametrize(
    ("pipeline", "message"),
    [
        ("", "the pipeline is empty"),
        ("@", "the name of a pipeline file"),
        ("@absent", "absent: No such file"),
        ("@/dev/zero", "the limit of 4 MB"),
    ],
)
def test_a_pipeline_that_is_not_there(pipeline, message):
    assert message in refusal_of(pipeline)
