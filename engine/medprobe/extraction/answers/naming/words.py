"""Words that are no part of a name, or leave it what it is."""

import re

from medprobe.extraction.answers.cues import ADVERB, AUXILIARY, PERSON

PREPOSITION = (
    r"(?:of|in|on|at|to|for|from|by|with|without|within|into|after|before|during|despite|against|about|around|through"
    r"|throughout|under|over|between|among|across|near|behind|upon|via|until|per|as|since|towards?|beyond)"
)
GRAMMAR = (
    rf"{AUXILIARY}|{PERSON}|that|which|who|whose|what|when|where|while|whether|why|how|if|because|but|so|then|than|not"
    r"|no|nor|it|its|it's|they|them|their|this|these|there|here|you|your|we|i|he|she|one|each|all|any|etc|called|known"
    r"|recover\w*|others?|more|most|less|also|often|only|very|too|well|however|both|either|everyone|yes|includ\w+"
    r"|involv\w+|var(?:y|ies)|depend\w*|occur\w*|appears?|lasts?|ranges?|become\w*|mak\w+|get\w*|keep|stay|eat|drink"
    r"|apply|maintain|limit|follow|ensure|provid\w+|increases?|decreases?|blocks?|inhibits?|damages|tends?|seems?"
    r"|shows?|means?|allows?|comes?|go(?:es)?|see|best|mentioned"
)
# Words that say how much or how often, and leave a name what it is.
MODIFIER = (
    r"(?:an?|the|some|certain|other|various|several|many|any|both|either|even|also|often|sometimes|then|your|their"
    r"|possible|mild|moderate|severe|serious|extreme|intense|slight|significant|persistent|prolonged|constant|ongoing"
    r"|recurrent|new|occasional|intermittent|sudden|gradual|progressive|unexplained|unintentional|unintended|untreated"
    r"|uncontrolled|general|common|typical|regular|proper|strong(?:er)?|newer|older(?! age)|specific|additional|oral"
    r"|topical|intravenous|iv|inhaled|daily|injectable|systemic|over-the-counter|otc|prescription|(?:low|high)-dose"
    r"|(?:long|short)-(?:term|acting)|emergency|(?:(?:wide )?(?:variety|range)|combination|number|use|history) of"
    rf"|(?:most |more |less )?{ADVERB})"
)
GENERIC = re.compile(
    r"(?:(?:chronic|acute|rare|medical|clinical|genetic|inherited|hereditary|underlying|advanced|severe|mild|common"
    r"|other|health|serious|progressive|prescription|over-the-counter|otc|drug|medication|combination"
    r"|pharmacologic(?:al)?|maintenance|supportive|urgent|lifestyle|first|primary|early|late|initial|first-line"
    r"|long-term|warning|physical(?! therap)) )*(?:diseases?|disorders?|conditions?|syndromes?|illness(?:es)?"
    r"|problems?|issues?|symptoms?|signs?|complications?|health|drugs?|medications?|medicines?|treatments?|therap(?:y"
    r"|ies)|therapeutics|agents?|procedures?|methods?|management|care|diagnos[ie]s|prognosis|prevention"
    r"|risks?(?: factors?)?|(?:side|adverse) (?:effects?|events?|reactions?)|mutations?|genes?|genetics|proteins?|dna"
    r"|rna|molecules?|chemicals?|substances?|acids?|enzymes?|receptors?|cells?|inhibitors?|groups?"
    r"|(?:disease )?progression|recurrence|relapse|remission|exacerbations?|flare-?ups?|flares?|attacks?|episodes?"
    r"|onset|mortality|death|emergenc(?:y|ies)|damage|humans?|man|lead|base|label|role|control|contraindications?"
    r"|prescriptions?|tablets?|capsules?|pills?|solutions?|doses?|dosage|forms?|types?|class(?:es)?|examples?|factors?"
    r"|modifications?|changes|life|time|age of onset|works?|use|signs and symptoms|cases?|severity|outcomes?|monitoring"
    r"|check-?ups?|appointments?|follow-?ups?|consultation|referral|hospitali[sz]ations?|pathogens?|purpose|name"
    r"|notes?|brands?|important)"
)
