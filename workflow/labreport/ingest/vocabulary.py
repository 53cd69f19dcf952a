"""What people call things, in English, Spanish, Portuguese, French, German and Italian.

Words are in lower case and without accents. An underscore joins the two words of a phrase.
"""

import re

# Quantities that many experiments share, each with a unit that gives its dimension. An experiment that lists
# one of these keys among a column's `names` gets all of its words.
QUANTITIES = {
    "time": (
        "s",
        "time times timing timings timestamp timepoint time_point time_stamp tiempo tiempos tempo tempos "
        "tempi temps zeit zeiten uhrzeit zeitpunkt messzeit laufzeit gesamtzeit zwischenzeit fallzeit "
        "duration duracion duracao duree dauer durata stopwatch cronometro chrono chronometre stoppuhr clock "
        "elapsed horario orario instante datetime split splits "
        "seconds minutes hours segundos minutos horas secondes heures sekunden minuten stunden secondi "
        "minuti",
    ),
    "period": (
        "s",
        "period periods periodo periodos periodi periode periodes periodendauer schwingungsdauer",
    ),
    "position": (
        "m",
        "position positions pos posicion posiciones posicao posicoes posizione posizioni ort distance "
        "distances dist distancia distancias distanza distanze distanz strecke wegstrecke fallstrecke weg "
        "entfernung abstand displacement disp desplazamiento deslocamento deplacement spostamento espacio "
        "espaco spazio location meters metres metros metri",
    ),
    "height": ("m", "height heights altura alturas hauteur hohe hoehe fallhohe fallhoehe altezza altitude"),
    "length": (
        "m",
        "length lengths len longitud longitudes largo comprimento longueur lange laenge fadenlange "
        "fadenlaenge pendellange pendellaenge lunghezza lunghezze",
    ),
    "velocity": ("m/s", "velocity vel speed velocidad velocidade rapidez vitesse geschwindigkeit velocita"),
    "acceleration": ("m/s²", "acceleration accel acc aceleracion aceleracao beschleunigung accelerazione"),
    "mass": ("kg", "mass masses masa masas massa massas masse massen"),
    "force": ("N", "force forces fuerza forca kraft gewichtskraft federkraft forza"),
    "weight": ("N", "weight weights load peso pesos pesi poids gewicht"),
    "voltage": (
        "V",
        "voltage voltages potential pd emf ddp voltaje voltagem potencial potenziale tension tensao tensione "
        "volt volts spannung kondensatorspannung",
    ),
    "current": (
        "A",
        "current currents amperage amperagem amperaje corriente corrente courant intensidad "
        "intensite amps amperes strom stromstarke stromstaerke",
    ),
    "pressure": ("Pa", "pressure presion pressao pression druck pressione"),
    "volume": ("l", "volume volumen"),
    "temperature": ("K", "temperature temperatura temperatur"),
    "frequency": ("Hz", "frequency freq frecuencia frequencia frequence frequenz frequenza"),
    "angle": ("°", "angle angulo winkel angolo"),
}
# Numbers that count off places and times.
COUNTERS = {
    "station": "station stations stn sta estacion estacao stazione stationen marker mark marca marque "
    "markierung gate photogate checkpoint traguardo poste",
    "sample": "sample samples muestra amostra echantillon prelevement probe campione prelievo "
    "draw tube stage occasion",
}
# What else a column may hold.
OTHERS = {
    # Worked out from the others, or measured beside them.
    "other": "energy momentum age frame reaction squared sqrt log ln residual residuals percent rate",
    "date": "date fecha datum",
    "note": "note notes comment comments remark remarks nota notas comentario comentarios observaciones "
    "observacoes remarque remarques commentaire bemerkung bemerkungen kommentar notiz commento osservazioni "
    "flag quality",
    "unit": "unit units unidad unidades unidade unite einheit unita",
}
# What tells one series from another.
IDENTIFIERS = {
    "run": "trial trials run runs roll rolls attempt try rep repeat repetition replicate series set "
    "data_set dataset take test ensayo intento prueba tirada lanzamiento repeticion serie ensaio tentativa "
    "lancamento repeticao travessia corrida essai lancer versuch lauf durchgang messung messreihe prova "
    "lancio tentativo misura misure mesure medida medicion medicao measurement",
    "subject": "subject subjects subj sub participant patient volunteer animal mouse rat id sujeto "
    "participante paciente sujeito sujet proband versuchsperson vp teilnehmer tier soggetto partecipante "
    "paziente animale",
    "condition": "condition conditions cond treatment arm condicion tratamiento condicao tratamento "
    "traitement bedingung behandlung condizione trattamento",
    "group": "group grupo groupe gruppe gruppo",
}
# Columns and rows that sum up the others.
SUMMARIES = {
    "mean": "mean means average averages avg ave avr media medio promedio moyenne moyen moy mittelwert "
    "mittel mittlere durchschnitt mw median mediana mediane",
    "spread": "sd std stdev stddev stdv st_dev std_dev s_d dev deviation se sem stderr desviacion desvio "
    "ecart_type standardabweichung stabw standardfehler deviazione",
    "total": "total totals totale totaux sum suma soma somme summe gesamt somma overall cumulative",
    # These are also people's names, or minutes.
    "extreme": "min max minimum maximum minimo maximo massimo",
    "statistic": "variance var varianza variancia varianz range count cv auc slope gradient intercept "
    "pendiente pente steigung pendenza inclinacao",
}
QUALIFIERS = {
    "error": "error errors err uncertainty uncertainties uncert unc sigma σ ± incertidumbre incerteza erro "
    "incertitude erreur unsicherheit messunsicherheit fehler incertezza errore",
    "delta": "delta δ ∆ diff difference",
    "lap": "lap laps laptime vuelta volta tour runde rundenzeit giro between",
    "interval": "interval intervals intervalo intervalle intervall intervallo intervalli segment tramo "
    "trecho",
    # Beside a plain column of the same quantity, these are not further trials.
    "aside": "start initial end stop finish final predicted expected theoretical theory model fit fitted "
    "calculated calc corrected adjusted target nominal planned scheduled inicial inicio fin debut anfang "
    "ende",
    "concentration": "concentration conc level levels concentracion concentracao konzentration "
    "concentrazione nivel taux",
    "control": "control controls ctrl ctl placebo sham vehicle untreated controle kontrolle controllo temoin",
    "index": "index idx rownames row no nr num number numero nummer n unnamed point punto obs # №",
    "filler": "of since after desde depuis seit the at in to for from de del della da do di du la le der en "
    "em value values valor valeur wert valore data reading readings result results measured",
}
TAGS = {word: key for key, (_, words) in QUANTITIES.items() for word in words.split()} | {
    word: tag
    for table in (COUNTERS, OTHERS, IDENTIFIERS, SUMMARIES, QUALIFIERS)
    for tag, words in table.items()
    for word in words.split()
}
# Letters that stand for a quantity, and the quantity where the letter alone says so.
SYMBOLS = {"t": "time", "x": "position", "d": "position"} | dict.fromkeys("cshyz", "")
NUMBER_WORDS = {
    5: "five cinco cinq funf cinque",
    10: "ten diez dez dix zehn dieci",
    20: "twenty veinte vinte vingt zwanzig venti",
}
SEMESTER = re.compile(r"\b(spring|fall) ?(\d{4}|2\d\b|semester|term|quarter)|\d{4} spring\b")
# These name subjects only where they tell series apart. Elsewhere they may say who held a stopwatch.
PERSONS = ("name", "person", "nombre", "persona", "nome", "pessoa", "nom", "personne")
TIME_POINTS = ("timepoint", "zeitpunkt")
WAKING = ("awakening", "waking", "despertar", "acordar", "reveil", "aufwachen", "erwachen", "risveglio")
BASELINE = ("baseline", "basal", "base", "bl", "pre", "before", "antes", "avant", "vor", "vorher", "prima")
# Words that number samples, each with its place in time.
OCCASIONS = {
    word: place
    for place, words in enumerate(
        (
            (*WAKING, *BASELINE),
            ("am", "morning", "manana", "manha", "matin", "morgen", "morgens", "mattina"),
            ("during", "mid", "noon", "midday", "durante", "pendant", "mittag", "mittags"),
            ("post", "after", "despues", "depois", "apres", "nach", "nachher", "dopo", "afternoon", "tarde"),
            ("pm", "evening", "soir", "abend", "abends", "sera", "recovery"),
            ("night", "bedtime", "noche", "noite", "nuit", "nacht", "notte"),
        )
    )
    for word in words
}

MISSING = re.compile(
    r"n\.?/?a\.?|nan|nat|<na>|none|null|nil|[-+]?inf(inity)?|missed|miss|missing|skipped|lost|x+|dnf"
    r"|no (data|time|reading|sample)"
    r"|perdido|falta|manque|manquant|fehlt|k\.?a\.?|mancante|#[a-z/¡¿]+[0-9]?[!?]?|err:\d+|[-–—?.*/_:]+"
)
UNDETECTED = re.compile(r"[<>≤≥]=?\s*[\d.,].*|<\s*[a-z]+|n\.?d\.?|bdl|blq|bloq|lod|not detected|below .*")
# What a student may call their result. Each pattern is of a label in lower case and without accents.
RESULTS = {
    "result": "result|answer|ergebnis|resultado|resultat|risultato",
    "slope": "slope|gradient|pendiente|pente|steigung|pendenza",
    "velocity": "v|velocity|velocidad|velocidade|vitesse|geschwindigkeit|velocita",
    "speed": "speed|rapidez",
    "recovery rate": "recovery(?: rate)?|rate of recovery",
    "rate": "(?:[a-z]+ )?rate|tasa|taxa",
    "acceleration": QUANTITIES["acceleration"][1].replace(" ", "|"),
    "period": QUANTITIES["period"][1].replace(" ", "|"),
    "g": "(?:acceleration (?:of|due to) )?gravity|gravitational acceleration|gravedad|gravidade|pesanteur"
    "|(?:erd|fall)beschleunigung|gravita",
    "tau": "τ|tau|time constant|constante de (?:tiempo|tempo|temps)|zeitkonstante|costante di tempo",
    "half-life": "half.?life|t_?1[/⁄]2|t.?half|semivida|meia.vida|demi.vie|halbwertszeit|emivita",
    "area under the curve": "auc.*|area under (?:the )?curve.*",
    "peak": "peak|pico|pic|picco",
    "increase": "increase|aumento|augmentation|anstieg",
}
BEFORE_RESULT = (
    r"(?:(?:my|y?our|the|final|average|avg|mean|measured|calculated|experimental|ball(?:'?s)?)\W+)*"
)
AFTER_RESULT = (
    r"(?:[ _]?(?:avg|average|mean|media|moyenne|exp|of rise|of increase|of (?:the )?ball)| (?:v|is|was))*"
)
# These are an answer in any file. The others may be a condition of the experiment, as g is for a spring.
ALWAYS_ANSWERS = ("result", "slope", "velocity", "speed", "rate")
ANSWER = re.compile(f"{BEFORE_RESULT}(?:{'|'.join(RESULTS[key] for key in ALWAYS_ANSWERS)}){AFTER_RESULT}")
SPACING = re.compile(r"spacing|spaced|apart|every|separa|espac|cada|tous les|abstand|alle |ogni|between")
