"""Everyday English for what a text says outright. The language model is asked about the rest."""

from panelwright.tools.language.words import content, listed
from panelwright.values import Angle, Light, Mood, Part, Shot, Side

COLOURS = listed("""red orange yellow green blue purple pink brown black white gray blonde golden gold silver violet
    teal turquoise navy crimson scarlet ginger auburn beige cream tan lavender maroon magenta cyan indigo lilac
    mauve burgundy khaki fuchsia aqua aquamarine azure cobalt cerulean chartreuse ochre taupe vermilion periwinkle
    brunette""")
SHADES = listed("""amber apricot blush bronze caramel charcoal cherry chestnut chocolate copper coral ebony emerald
    ivory jade lemon lime mint mustard olive peach platinum plum rose ruby rust saffron sage salmon sapphire slate
    tangerine wine""")
"""Colours that are also names or things, and so count only where a colour is expected."""
SKIN_TONES = listed("light tan dark pale fair olive")

HAIRSTYLES = listed("pigtails ponytail bun braids curly wavy spiky tousled messy long short bald afro pulled_back")
WARDROBE: dict[Part, list[str]] = {
    "hat": listed("""wizard_hat chef_hat pirate_hat police_cap space_helmet knight_helmet top_hat hat cap crown bow
        helmet beanie bonnet tiara hood headscarf beret fedora sombrero turban hijab headband sunhat bowler stetson"""),
    "cape": listed("cape cloak poncho shawl"),
    "scarf": listed("scarf bandana bandanna neckerchief muffler"),
    "glasses": listed("glasses goggles spectacles sunglasses eyeglasses monocle"),
    "beard": listed("beard moustache mustache goatee"),
    "bottom": listed("pants trousers shorts jeans skirt leggings kilt slacks joggers sweatpants tutu"),
    "top": listed("""lab_coat t-shirt shirt sweater jumper hoodie blouse vest coat jacket raincoat dress gown robe
        overalls dungarees uniform suit apron pajamas pyjamas top outfit clothes cardigan pullover sweatshirt jersey
        waistcoat tunic anorak parka blazer overcoat mackintosh tuxedo frock sundress nightgown pinafore kimono sari
        spacesuit swimsuit tracksuit jumpsuit"""),
    "hair": listed("hair pigtails ponytail bun braids bald afro"),
    "skin": listed("skin"),
    "coat": listed("fur feathers scales shell body"),
}

PEOPLE = {
    "girl": listed("girl sister daughter princess niece granddaughter"),
    "boy": listed("boy brother son prince nephew grandson"),
    "grandma": listed("grandma grandmother granny old_woman elderly_woman old_lady"),
    "grandpa": listed("grandpa grandfather old_man elderly_man wizard"),
    "woman": listed("woman mother mom mum lady aunt queen witch nurse teacher librarian"),
    "man": listed("man father dad uncle king captain knight pirate farmer inventor"),
}
ANY_CHILD = listed("child kid student toddler baby infant newborn friend sibling teenager")
BABIES = listed("baby infant newborn")
ANY_ADULT = listed("""person human adult parent scientist doctor explorer chef baker astronaut neighbor archaeologist
    firefighter police_officer builder superhero gardener vet magician sailor""")
SMALL_ANIMALS = listed("""hamster mouse rat frog toad bird sparrow robin parrot butterfly bee ant ladybug fish goldfish
    crab snail squirrel hedgehog duck duckling chick owl cat kitten puppy rabbit bunny turtle jellyfish""")
OTHER_ANIMALS = listed("dog fox wolf pig monkey penguin sheep goat deer octopus snake robot alien monster ghost")
LARGE_ANIMALS = listed("dragon bear panda lion tiger elephant horse cow giraffe dinosaur whale dolphin giant")
ANIMALS = SMALL_ANIMALS + OTHER_ANIMALS + LARGE_ANIMALS
BEINGS = ANIMALS + [word for words in PEOPLE.values() for word in words]
FLOATERS = listed("butterfly bee fish goldfish whale dolphin jellyfish ghost fairy cloud star kite balloon")
LARGE_THINGS = listed("""boat ship rocket car bicycle bike tent campfire telescope mirror door machine train tree table
    bus airplane""")
BODY_PARTS = listed(
    "face whisker eye hand arm head tail wing paw shoulder ear expression foot feet hair smile back lap"
)

CROWDS = listed("children people family group team gang club community classmates crowd")
SOMEONE = [*CROWDS, *BEINGS, *ANY_CHILD, *ANY_ADULT]

PLURAL_PRONOUNS = listed("they them their both we friends everyone together")
SINGULAR_PRONOUNS = listed("he she him her his")
VAGUE_PLACES = listed("room inside indoors here there same place outside")
HOLDING = listed("hold carry show lift pick grab give read open hand bring take clutch raise")
SEEING = listed("look see watch spot")
PUTTING_ON = listed("put_on puts_on putting_on wore dons donned changes_into changed_into dresses_in now_wearing")
TAKING_OFF = listed("take_off takes_off took_off removes lost loses without")
ANIMATE_VERBS = listed("""run walk wave hold look stand sit smile laugh jump point play dance sleep talk say watch meet
    help hug follow chase climb carry cry join greet arrive""")

SHOTS: dict[Shot, list[str]] = {
    "close-up": listed("close-up closeup close_up portrait"),
    "wide": listed("wide_shot long_shot wide_view from_afar establishing_shot"),
    "medium": listed("medium_shot mid_shot"),
}
ANGLES: dict[Angle, list[str]] = {
    "high angle": listed("from_above high_angle overhead_shot aerial_view"),
    "low angle": listed("from_below low_angle"),
}
SIDES: dict[Side, list[str]] = {
    "back": listed("from_behind back_view into_the_distance"),
    "side": listed("from_the_side side_view in_profile"),
    "front": listed("from_the_front front_view facing_the_camera"),
}
CAMERA_SHOTS: dict[Shot, list[str]] = {
    "close-up": listed("close closeup close-up cu ecu mcu xcu bcu insert detail portrait"),
    "wide": listed("wide long full establishing aerial panoramic panorama ws ews vws ls els xls fs"),
    "medium": listed("medium mid ms mls mws ots two-shot two_shot"),
}
"""Words that mean a shot size only where a camera is being spoken of."""
CAMERA_ANGLES: dict[Angle, list[str]] = {
    "high angle": listed("high high-angle above overhead aerial bird top-down"),
    "low angle": listed("low low-angle below worm"),
    "eye level": listed("eye eye-level"),
}
LIGHTS: dict[Light, list[str]] = {
    "night": listed("night nighttime midnight moonlight moonlit starry bedtime under_the_stars at_the_stars"),
    "sunset": listed("sunset sun_set evening dusk dawn sunrise twilight"),
    "rain": listed("rain rainy storm stormy downpour thunderstorm"),
    "day": listed("sunny sunlight sunlit daylight daytime morning noon afternoon blue_sky"),
}
MOODS: dict[Mood, list[str]] = {
    "excited": listed("excited excitedly laugh giggle cheer celebrate joy joyfully delight thrilled triumph"),
    "sad": listed("""sad sadly upset confused cry weep worried worry sigh lonely tired lost stuck trapped struggle
        tears nervous bored"""),
    "surprised": listed("surprise amazed awe gasp scared afraid frightened fear shock startled astonished panic"),
    "angry": listed("angry angrily grumpy furious frustrated annoyed frown argue"),
    "happy": listed("happy happily smile grin proud proudly grateful"),
}
TROUBLE = listed("""not no nothing never couldn didn wouldn cannot unable fail crash broken missing
    gone vanish alone empty disappointed destroyed ruined shy was_too were_too""")
"""Words of a page that names no mood, but on which nobody would be smiling."""


def is_vague(location: str) -> bool:
    """Whether it only points back at an earlier place, as "room" does."""
    return content(location) <= content(" ".join(VAGUE_PLACES))
