# ---
# jupyter:
#   jupytext:
#     formats: ipynb,py:percent
#     notebook_metadata_filter: kernelspec,jupytext,-jupytext.text_representation.jupytext_version
#     text_representation:
#       extension: .py
#       format_name: percent
#       format_version: '1.3'
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 03 · The linear Gaussian case
#
# A town hopes to heat its houses with water from two kilometres down. Drilling that far is dear, so
# it first drills 400 m and reads the temperature at three depths. **How hot is it at 2 km, and how
# sure are we?**
#
# In lesson 02 every answer took an integral. This problem belongs to the one great family in which
# the integrals can be done on paper: the forward model is linear, and every pdf is Gaussian.
# Weather forecasting and seismic tomography both lean on its formulas.
#
# You will learn
#
# - why the errors of the instrument and of the theory add up to one error;
# - two formulas for the posterior, and when to use each;
# - why the posterior mean is also the minimum of a cost function;
# - to compute a posterior on a grid, and to read credible regions and the evidence from it.

# %%
import numpy as np
from scipy import optimize

import earthbayes as eb
from earthbayes import explorers, plots
from earthbayes.exercises import lesson03 as check

plots.use_style()

# %% [markdown]
# ## Two unknowns and three readings
#
# Suppose that the ground warms steadily with depth $z$, so that $T(z) = T_0 + Gz$. The model has
# two unknowns, $\mathbf m = (T_0, G)$: the surface temperature in °C, and the **geothermal
# gradient** in °C per km. The forward model predicts the temperatures at 0.2, 0.3 and 0.4 km:
#
# $$g(\mathbf m) = \begin{pmatrix} 1 & 0.2 \\ 1 & 0.3 \\ 1 & 0.4 \end{pmatrix}
# \begin{pmatrix} T_0 \\ G \end{pmatrix} = H\mathbf m .$$
#
# A forward model that only multiplies by a matrix is called **linear**. $H$ has a row for each
# reading and a column for each unknown. In NumPy, `@` multiplies matrices and `.T` swaps rows with
# columns, which we write $H^\mathsf T$.
#
# From the climate and from other boreholes, we expect $T_0$ = 10 ± 3 °C and $G$ = 25 ± 8 °C/km.
# Here and below, the number after ± is a standard deviation. Our prior is the Gaussian with this
# mean, $\mathbf m_p$, and these spreads.
#
# A Gaussian of several unknowns keeps its spreads in a **covariance matrix**. The diagonal holds
# the variances, which are the squared standard deviations. The other entries say how two unknowns
# vary together. In the prior's matrix, $C_m$, they are zero: knowing one unknown would tell us
# nothing about the other.

# %%
H = np.array([[1, 0.2], [1, 0.3], [1, 0.4]])
d = np.array([17.0, 21.2, 24.2])  # the readings, °C
m_p = np.array([10.0, 25.0])
C_m = np.diag([3.0**2, 8.0**2])
truth = np.array([11.0, 32.0])  # the site is made up, so we can check our answers

print("the prior mean predicts:", H @ m_p)
print("the thermometer reads:  ", d)

# %% [markdown]
# ## Two errors become one
#
# The readings are warmer than expected. How far should we trust them? They can miss the true
# straight line for two reasons. The thermometer has an **observation error**, of standard deviation
# $\sigma_d$ = 0.1 °C. And the ground does not quite follow a straight line, since its layers differ
# and water moves through them. We allow $\sigma_g$ = 0.5 °C for this **model error**.
#
# Lesson 02 gave each error its own pdf, and integrated their product over the data axis. If both
# are Gaussian, that integral is another Gaussian, and the covariances simply add:
#
# $$L(\mathbf m) \propto \exp\!\Big(-\tfrac12 \big(g(\mathbf m) - \mathbf d\big)^\mathsf T C_D^{-1}
# \big(g(\mathbf m) - \mathbf d\big)\Big), \qquad C_D = C_d + C_g .$$
#
# This holds whether or not $g$ is linear. We take the errors at different depths to be independent,
# so these matrices are diagonal. The exponent is then just minus half the sum of the squared
# misfits, each divided by its variance. To see why the errors combine in this way, draw both kinds
# and add them up.

# %%
C_d, C_g = 0.1**2 * np.eye(3), 0.5**2 * np.eye(3)
C_D = C_d + C_g

rng = np.random.default_rng(1)
errors = rng.normal(0, 0.1, (100_000, 3)) + rng.normal(0, 0.5, (100_000, 3))
print(f"sd of the total error: {errors.std():.2f} °C simulated, {C_D[0, 0] ** 0.5:.2f} °C from C_D")

# %% [markdown]
# The total is 0.51 °C, not 0.6. Variances add, and standard deviations do not, because two errors
# often partly cancel. So the larger error rules. A perfect thermometer would gain us almost
# nothing.

# %% [markdown]
# ## The posterior, in two ways
#
# Multiply a Gaussian prior by this likelihood. If $g$ is linear, the exponent is a quadratic in
# $\mathbf m$, so the posterior is Gaussian too. We need only its mean $\tilde{\mathbf m}$ and its
# covariance $\tilde C$.
#
# The **precision form** comes from collecting the terms of that quadratic. A precision is the
# inverse of a covariance: the better we know something, the greater it is.
#
# $$\tilde C = \big(H^\mathsf T C_D^{-1} H + C_m^{-1}\big)^{-1}, \qquad
# \tilde{\mathbf m} = \tilde C\,\big(H^\mathsf T C_D^{-1}\mathbf d + C_m^{-1}\mathbf m_p\big).$$
#
# The precision of the data and that of the prior add. The mean is an average of what each says,
# weighted by its precision.
#
# The **gain form** is the same result, rearranged as a correction to the prior:
#
# $$K = C_m H^\mathsf T \big(H C_m H^\mathsf T + C_D\big)^{-1}, \qquad
# \tilde{\mathbf m} = \mathbf m_p + K(\mathbf d - H\mathbf m_p), \qquad
# \tilde C = C_m - K H C_m .$$
#
# Here $\mathbf d - H\mathbf m_p$ is the surprise: what we read, less what we expected. The **gain**
# $K$, often called the Kalman gain, says how far each unknown should move for each degree of
# surprise. Let us try both forms, and the library.

# %%
inv = np.linalg.inv

C_1 = inv(H.T @ inv(C_D) @ H + inv(C_m))
m_1 = C_1 @ (H.T @ inv(C_D) @ d + inv(C_m) @ m_p)

K = C_m @ H.T @ inv(H @ C_m @ H.T + C_D)
m_2 = m_p + K @ (d - H @ m_p)
C_2 = C_m - K @ H @ C_m

prior = eb.Gaussian(m_p, covariance=C_m)
linear = eb.LinearGaussian(prior, H, eb.GaussianLikelihood(d, covariance=C_D))
posterior = linear.posterior()

for name, mean, C in [
    ("precision form", m_1, C_1),
    ("gain form", m_2, C_2),
    ("library", posterior.mean, posterior.covariance),
]:
    sd = np.sqrt(np.diag(C))
    print(
        f"{name:14}  mean {mean.round(2)}  sd {sd.round(2)}  correlation {C[0, 1] / sd.prod():.2f}"
    )

# %% [markdown]
# All three agree. With independent errors, the hard work in the precision form is to invert a
# matrix with a row for each *unknown*. In the gain form, that matrix has a row for each *reading*.
# Choose whichever is smaller.
#
# Notice that $\mathbf d$ appears in neither formula for $\tilde C$. We could have known how precise
# the answer would be before drilling.

# %%
plots.temperature_fit(linear, truth)

# %% [markdown]
# On the left, the wide blue band of the prior has narrowed to the green one, which is tightest
# among the readings. On the right, each point is a model. The orange ellipse is the likelihood, and
# the posterior lies where it overlaps the prior. Bands, bars and ellipses all hold 90% of their
# probability.
#
# The green ellipse is thin and tilted. A cool surface with a steep gradient fits the readings about
# as well as a warm surface with a gentle one. That trade-off is what the **correlation** of −0.95
# measures, on a scale from −1 to 1. The prior had none; the data put it there.
#
# Now for the town. The temperature at 2 km is $\mathbf h^\mathsf T\mathbf m$, with
# $\mathbf h = (1, 2)$. That is linear too, so it is Gaussian, with variance
# $\mathbf h^\mathsf T C\,\mathbf h$.

# %%
h = np.array([1, 2.0])
for name, belief in [("prior", prior), ("posterior", posterior)]:
    print(f"{name:9}  {h @ belief.mean:.0f} ± {np.sqrt(h @ belief.covariance @ h):.0f} °C at 2 km")
print(f"truth      {h @ truth:.0f} °C")

# %% [markdown]
# Three shallow readings have cut the uncertainty to about a third. This does assume that the line
# stays straight all the way down. No posterior can be better than its forward model.

# %% [markdown]
# ## The cost function
#
# Write the posterior as a constant times $e^{-J(\mathbf m)}$. Then $J$ is the **cost function**:
#
# $$J(\mathbf m) = \tfrac12 \big(g(\mathbf m) - \mathbf d\big)^\mathsf T C_D^{-1} \big(g(\mathbf m) - \mathbf d\big)
# + \tfrac12 (\mathbf m - \mathbf m_p)^\mathsf T C_m^{-1} (\mathbf m - \mathbf m_p).$$
#
# A model pays once for missing the data, and again for straying from the prior mean. The cheapest
# model is the peak of the posterior, and a Gaussian's peak is its mean. So an optimiser, which
# knows nothing of probability and only walks downhill, should find $\tilde{\mathbf m}$.


# %%
def cost(m):
    misfit, offset = H @ m - d, m - m_p
    return 0.5 * misfit @ inv(C_D) @ misfit + 0.5 * offset @ inv(C_m) @ offset


path = [m_p]
best = optimize.minimize(cost, m_p, callback=lambda m: path.append(m.copy()))
print(f"J falls from {cost(m_p):.1f} to {best.fun:.1f}, at {best.x.round(2)}")
plots.cost_bowl(linear, path)

# %% [markdown]
# The cost is a bowl with one lowest point, and the optimiser ends there, on the posterior mean. The
# contours have the shape of the posterior's ellipse: where the bowl is flat, we are unsure. If you
# have met damped least squares, this is it, and the damping term is a prior.

# %% [markdown]
# ## The posterior on a grid
#
# The formulas fail as soon as $g$ is not linear. Here is a method that does not care. Cut the plane
# of models into small cells, and call the centre of each a **node**. Treat the nodes as the rows of
# the table in lesson 01: multiply prior by likelihood, and divide by the total. The probability in
# a cell, its density times its area, is called its **mass**.


# %%
def bell(x, mean, sd):
    return np.exp(-0.5 * ((x - mean) / sd) ** 2) / (sd * np.sqrt(2 * np.pi))


T0, G = np.meshgrid(np.arange(0, 20, 0.1), np.arange(0, 60, 0.2))
models = np.column_stack([T0.ravel(), G.ravel()])  # one row for each node
prior_mass = bell(models, m_p, np.array([3, 8])).prod(axis=1) * 0.1 * 0.2  # density × cell area
likelihood = bell(d, models @ H.T, np.hypot(0.1, 0.5)).prod(axis=1)
evidence = np.sum(prior_mass * likelihood)
mass = prior_mass * likelihood / evidence

mean = mass @ models
sd = np.sqrt(mass @ (models - mean) ** 2)
print(f"mean {mean.round(2)}  sd {sd.round(2)}  log evidence {np.log(evidence):.2f}")

# %% [markdown]
# These are the same means and standard deviations, without one matrix inverse. The library does
# this for any `Problem`, which is a prior, a forward model and a likelihood. It also chooses the
# grid.

# %%
problem = eb.Problem(prior, lambda models: models @ H.T, linear.likelihood)
grid = eb.grid_posterior(problem, names=["surface (°C)", "gradient (°C/km)"])
grid

# %%
low, high = grid.interval(0.9)[1]
print(f"The gradient lies between {low:.1f} and {high:.1f} °C/km, with probability 90%.")
grid.plot(truth)

# %% [markdown]
# The two curves are the **marginals**: the pdf of each unknown, with the other summed out. Cutting
# 5% from each end of a marginal leaves a 90% **credible interval**. The lower left panel shows
# **credible regions**. To make one, collect cells, the most probable first, until they hold 50% or
# 90% of the probability. Here the truth is inside the 90% region.
#
# The total by which we divided is the **evidence**, $p(\mathbf d)$. It is the likelihood averaged
# over the prior, and says how well our assumptions, all together, predicted the readings. One value
# means little, but of two sets of assumptions the data favour the one with more evidence. It is
# often tiny, so we quote its natural logarithm.

# %% [markdown]
# ## A failure: trusting the theory
#
# The thermometer's error is printed on its box. The model error is printed nowhere, and it is
# tempting to leave it out. Let us do so. We also invent 100,000 sites from the prior, give their
# readings both kinds of error, and count how often the 90% interval for the gradient holds the
# truth.

# %%
sites = prior.sample(100_000, seed=2)
readings = sites @ H.T + errors

for name, C in [("both errors", C_D), ("thermometer only", C_d)]:
    trial = eb.LinearGaussian(prior, H, eb.GaussianLikelihood(d, covariance=C))
    answer = trial.posterior()
    means = m_p + (readings - H @ m_p) @ trial.gain.T
    caught = abs(means - sites)[:, 1] < 1.645 * answer.sd[1]  # 90% of a Gaussian is within 1.645 sd
    print(f"{name}: G = {answer.mean[1]:.1f} ± {answer.sd[1]:.1f} °C/km at our site")
    print(f"  log evidence {trial.log_evidence:.2f}; right at {caught.mean():.0%} of the sites")

# %% [markdown]
# Without the model error the answer looks far more precise, and it misses the true 32 °C/km by over
# five standard deviations. That is not just bad luck. Its "90%" intervals are right about a quarter
# of the time, while the honest ones keep their promise.
#
# At a real site we could not look at the truth, but the evidence would have warned us. Its
# logarithm falls by about 10, a factor of about 20,000, because no straight line passes close
# enough to all three readings. (The library has a formula for the evidence too. Its −5.27 is just
# what the grid found.)

# %% [markdown]
# ## Try it
#
# Predict first. If the deepest reading were 2 °C cooler, would the green ellipse move, change its
# size, or both? And which would help more: cutting the observation error, or cutting the model
# error?

# %%
explorers.geotherm(linear, truth)

# %% [markdown]
# A reading moves the ellipse and never resizes it, even when the readings plainly disagree. Only
# the evidence complains. Cutting the model error helps far more, as it is the larger. Now set the
# prior gradient to 15 ± 0.5. A confident prior overrules the data, and again it is the evidence
# that tells you.

# %% [markdown]
# ## Exercises
#
# Replace each `...` with your code and run the cell. The check says what is wrong with a wrong
# answer.

# %% [markdown]
# ### 1. One unknown
#
# A temperature has a Gaussian prior, and you read it directly, once, so that $H = 1$. Return the
# posterior mean and standard deviation.


# %% tags=["exercise"]
def update_one(prior_mean, prior_sd, reading, error_sd):
    return ...


check.update_one(update_one)

# %% [markdown]
# <details><summary>Solution</summary>
#
# ```python
# def update_one(prior_mean, prior_sd, reading, error_sd):
#     gain = prior_sd**2 / (prior_sd**2 + error_sd**2)
#     mean = prior_mean + gain * (reading - prior_mean)
#     return mean, np.sqrt((1 - gain) * prior_sd**2)
# ```
#
# The gain is near 1 for a good reading, and near 0 for a poor one.
#
# </details>

# %% [markdown]
# ### 2. An error that all readings share
#
# A badly calibrated thermometer adds the *same* unknown offset to every reading. Return $C_D$ for
# `count` readings, each with its own independent error of `own_sd`, and all with one offset of
# `shared_sd`. The covariance of two readings is the variance of what they share. Then try it in
# `eb.LinearGaussian`: which unknown suffers?


# %% tags=["exercise"]
def shared_covariance(count, own_sd, shared_sd):
    return ...


check.shared_covariance(shared_covariance)

# %% [markdown]
# <details><summary>Solution</summary>
#
# ```python
# def shared_covariance(count, own_sd, shared_sd):
#     return own_sd**2 * np.eye(count) + shared_sd**2 * np.ones((count, count))
# ```
#
# Covariances still add. An offset shifts the line without tilting it, so it is mainly the surface
# temperature that suffers.
#
# </details>

# %% [markdown]
# ### 3. Plan a survey
#
# You may take readings at any `depths`, in km, with independent errors of `error_sd`. Given the
# prior covariance `C_m`, return the posterior standard deviation of the gradient. Is it better to
# read at `[0.2, 0.3, 0.4]`, or only at `[0, 0.4]`?


# %% tags=["exercise"]
def gradient_sd(depths, error_sd, C_m):
    return ...


check.gradient_sd(gradient_sd)

# %% [markdown]
# <details><summary>Solution</summary>
#
# ```python
# def gradient_sd(depths, error_sd, C_m):
#     H = np.column_stack([np.ones(len(depths)), depths])
#     precision = H.T @ H / error_sd**2 + np.linalg.inv(C_m)
#     return np.sqrt(np.linalg.inv(precision)[1, 1])
# ```
#
# Two readings far apart fix a slope better than three close together. We needed no data to find
# that out.
#
# </details>

# %% [markdown]
# ### 4. Ask the grid
#
# The town needs more than `needed` °C at `depth` km. Given the grid's `models`, with one row
# $(T_0, G)$ for each node, and their `mass`, return the probability that it is in luck. Then try it
# on our grid, for 70 °C at 2 km.


# %% tags=["exercise"]
def chance_hot_enough(models, mass, depth, needed):
    return ...


check.chance_hot_enough(chance_hot_enough)

# %% [markdown]
# <details><summary>Solution</summary>
#
# ```python
# def chance_hot_enough(models, mass, depth, needed):
#     temperature = models[:, 0] + models[:, 1] * depth
#     return np.sum(mass[temperature > needed])
# ```
#
# Ask the question at every node, and add up the mass of those that say yes. This works for a
# posterior of any shape.
#
# </details>

# %% [markdown]
# ## What to remember
#
# - Gaussian observation and model errors act as one error, with $C_D = C_d + C_g$. Leave one out,
#   and you will be too sure.
# - A linear model with a Gaussian prior and Gaussian errors has a Gaussian posterior. Its mean
#   minimises $J$, and its covariance does not depend on the values read.
# - A grid is Bayes' rule on a table. It needs neither linearity nor Gaussians.
# - The evidence says how well the assumptions predicted the data.

# %% [markdown]
# ## Sources
#
# T. Vukicevic and D. Posselt, *Analysis of the impact of model nonlinearities in inverse problem
# solving*, slides 4 and 5. They write $f$ for our $g$, and $C_y$ and $C_s$ for our $C_d$ and $C_g$.
# The slides give the formulas but no numbers. The borehole is ours, and we chose its readings to
# miss the true line by about the model error.
#
# Previous: [02 · Conjunction of information](02_conjunction.ipynb) ·
# Next: [04 · A damped oscillator](04_oscillator.ipynb)
