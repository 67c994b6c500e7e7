"""Tables of terms as people type them, against scores worked out with NumPy."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from hypothesis import given
from hypothesis import strategies as st

from markerbook.errors import InputError
from markerbook.models.published import read_published

RNG = np.random.default_rng(0)
D = pd.DataFrame(
    {
        "age": RNG.integers(60, 90, 90),
        "sex": RNG.choice(["female", "male"], 90),
        "smoking": RNG.choice(["never", "former", "current"], 90),
        "diabetes": RNG.choice(["Yes", "No"], 90),
        "apoe": RNG.integers(0, 3, 90),
        "arm": RNG.integers(1, 3, 90),
        "p-tau181": RNG.lognormal(1, 0.5, 90),
        "m1": RNG.normal(size=90),
    }
)
TAU, MALE = D["p-tau181"], D.sex == "male"
SPELLINGS = {
    "AGE|Age (years)|age, years|age per year|`age`": D.age,
    "age - 70|(age-70)|I(age − 70)|age centred at 70|Age (centered on 70 years)": D.age - 70,
    "(age - 70) / 10|age - 70, per 10 years": (D.age - 70) / 10,
    "apoe - 1|apoe-1": D.apoe - 1,
    "age/10|Age (per 10 years)|age per decade|Age, per 10-year increase": D.age / 10,
    "age^2|I(age^2)|age squared|age²": D.age**2,
    "sex = male|sexmale|sex_Male|Sex: male|C(sex)[T.male]|Male sex|Male|Sex (male vs female)": MALE,
    "diabetes|diabetesYes|Diabetes (yes vs. no)": D.diabetes == "Yes",
    "arm = 2|factor(arm)2|2.arm": D.arm == 2,
    "p_tau181|ptau181 (pg/mL)|p.tau181": TAU,
    "ln(p-tau181)|ln p-tau181|p-tau181 (ln)": np.log(TAU),
    "log2(p-tau181)|p-tau181, per doubling|log2-transformed p-tau181": np.log2(TAU),
    "log10(p-tau181)|p-tau181 per 10-fold increase|log10(p-tau181 (pg/mL))": np.log10(TAU),
    "(ln(p-tau181) - 1.2) / 0.5": (np.log(TAU) - 1.2) / 0.5,
    "ln(p-tau181/100)": np.log(TAU / 100),
    "age:sexmale|age * sex = male|Male × age|sex = male * age|sex[T.male]:age": D.age * MALE,
    "m1 * (age - 70)": D.m1 * (D.age - 70),
}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("typed") / "model.csv"

    def of(text, **options):
        path.write_text(text, "utf-8")
        return read_published(path, D, **options)

    return of


@pytest.mark.parametrize("spellings", SPELLINGS)
def test_each_spelling_of_a_term_gives_its_value(read, spellings):
    for term in spellings.split("|"):
        scores = read(f'term,coefficient\n"{term}",0.5\n').decision_function(D)
        np.testing.assert_allclose(scores, 0.5 * SPELLINGS[spellings], err_msg=term)


@pytest.mark.parametrize(
    "text",
    [
        "term,coefficient\nIntercept,-3\nage,0.05\nsex = male,-0.4\n",
        '"","Estimate","Std. Error"\n"(Intercept)",-3,1\n"age",0.05,0.1\n"sexmale",-0.4,1\n',
        "Table 2\n\nVariable;β (SE)\nAge;0,05 (0,01)**\nMale;−0,40 (0,2)\nConstant;-3\n* p<0.05;\n",
        "Predictor,Level,B,Exp(B)\nage,,.05,1.1\nsex,female,Ref,\n,male,-.4,0.7\n_cons,,-3,0\n",
        "Variable\tOR (95% CI)\nAge\t1.051271 (1.0–1.1)\nSex\t\n  Female\t1 (ref)\n"
        "  Male\t0.670320 (0.5–0.9)\nβ0\t0.049787\n",
        "name,weight,centre,scale\nconst,0.5,,\nage,0.5,70,10\nsex_male,-0.4,,\nunused,.,,\n",
    ],
)
def test_each_layout_gives_the_same_model(read, text):
    model = read(text)
    assert model.score == "log odds"
    np.testing.assert_allclose(
        model.decision_function(D), -3 + 0.05 * D.age - 0.4 * MALE, atol=1e-4
    )


def test_columns_of_units_and_transformations_are_read(read):
    rows = "age,10 years,none,1\np-tau181,pg/mL,log2,2\nm1,kg/m2,,3\nsex = male,0/1,,4\n"
    scores = read(f"# Not per SD,,,\nterm,unit,transformation,beta\n{rows}").decision_function(D)
    np.testing.assert_allclose(scores, D.age / 10 + 2 * np.log2(TAU) + 3 * D.m1 + 4 * MALE)
    scores = read("term,increment,beta\np-tau181,doubling,1\n").decision_function(D)
    np.testing.assert_allclose(scores, np.log2(TAU))


def test_statsmodels_own_table_gives_its_own_predictions(read):
    data = D.assign(y=RNG.integers(0, 2, 90), tau=TAU)
    formula = "y ~ I(age - 70) * C(sex) + smoking + C(apoe) + np.log2(age) + I(m1 ** 2)"
    fit = smf.logit(formula, data).fit(disp=0)
    model = read(fit.params.rename("coef").to_csv())
    np.testing.assert_allclose(model.predict_proba(D)[:, 1], fit.predict(data), atol=1e-9)


@given(st.floats(0.2, 5).filter(lambda ratio: ratio != 1), st.floats(0.05, 0.99), st.floats(-2, 2))
def test_a_hazard_ratio_and_a_baseline_survival_give_the_textbook_risk(read, ratio, survival, mean):
    text = f"term,HR\nm1,{ratio}\nBaseline survival at 5 years,{survival}\nMean score,{mean}\n"
    risk = read(text, time="years").predict_risk(D, 5)
    np.testing.assert_allclose(risk, 1 - survival ** np.exp(np.log(ratio) * D.m1 - mean))


@pytest.mark.parametrize("row", ["S0(10),0.9", "10-year baseline survival,90%", "S0,0.9"])
def test_the_baseline_survival_may_be_spelled_in_several_ways(read, row):
    hazards = read(f"term,beta\nm1,1\n{row}\n", time="t", horizon=10).hazards
    assert hazards.event == [(10, pytest.approx(-np.log(0.9)))]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("log(p-tau181),1", "Which logarithm"),
        ("m1 (per SD),1", "that study's mean and SD"),
        ("ln(p-tau181 + 1),1", "Add a column"),
        ("p-tau181 (ln pg/mL),1", "no column"),
        ("p-tau181 per log pg/mL,1", "not understood"),
        ("age > 65,1", "no column"),
        ("age (65-74),1", "no column"),
        ("m10,1", "Did you mean 'm1'"),
        ("sex,1", "Say which level"),
        ("arm,1", "Say which level"),
        ("smoking = current,1", "counts as the reference"),
        ("sex = M,1", "Spell the levels alike"),
        ("m1,1\nM1,2", "there twice"),
        ("m1,1\nage,", "has no value"),
        ("m1,1\nIntercept,1\nconstant,2", "there twice"),
        ("m1,about 1", "not a number"),
        ("m1,1\nmean linear predictor,", "has no value"),
        ("m1,1\nS0(5 years),0.9", "is in days"),
        ("m1,1\nbaseline survival,0.9", "one time of its own"),
        ("m1,1\nS0(5),93", "between 0 and 1"),
    ],
)
def test_a_row_in_doubt_is_asked_about(read, rows, message):
    with pytest.raises(InputError, match=message):
        read(f"term,coefficient\n{rows}\n", time="days")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("term,estimate\nage,1.05\nm1,0.8\n", "coefficients or ratios"),
        ("term,OR,adjusted OR\nage,1.05,1.1\n", "Keep one"),
        ("term,beta,mean,SD\nage,0.1,70,5\n", "'centre' and 'scale'"),
        ("term,OR\nage,-0.1\n", "above 0"),
        ("term,unit,OR\nm1,IQR,2\n", "mean and SD"),
        ("term,transformation,beta\nm1,inverse,2\n", "'m1 inverse'"),
        ("term,unit,OR\nm1,log mg/L,2\n", "'m1 log mg/L'"),
        ("term,unit,OR\nm1,(per SD),2\n", "mean and SD"),
        ("term,beta,centre\nage^2,2,70\n", "within the term"),
        ("term,HR (95% CI) per SD\nm1,2\n", "into each term"),
        ("Marker (log2),OR\nm1,2\n", "into each term"),
        ("Hazard ratios per doubling,\nterm,HR\nm1,2\n", "into each term"),
        ("term,HR\nage,1.1\nMarkers (per 1-SD),\nm1,2\n", "into each term"),
        ("term,HR\nm1,2\n* Markers were standardised,\n", "into each term"),
        ("age,0.1\nm1,2\n", "under the headings"),
        ("id,plate,age\nx,B,70\ny,A,71\n", "under the headings"),
    ],
)
def test_a_table_in_doubt_is_asked_about(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)
