# Keys and slots of config format 1 that no sentence has now. A config that uses one still builds, with the built-in
# sentence in its place and a line on the terminal.

keys: >-
  subject.geometric change.again_clear change.again_unclear change.next_unclear interaction.depends_link
  interaction.may_depend_link interaction.never_clear interaction.cross interaction.no_cross interaction.two
  interaction.two_unclear interaction.range category.extremes category.gaps category.across curve.never_clear curve.thin
  reading.shortcut headline.sized headline.did_sized headline.did_open headline.peak support.again support.caution
  support.again_unclear support.sizes_plain support.gap support.earlier model.causal model.extends model.as_before
  model.read_as_before summary.lead column.cause column.conclusion table.shortcut_note centering.raw centering.nothing
  centering.absorbed figure.curve_turns figure.curve_relative figure.lines_differ figure.lines_alike figure.lines_link
  figure.count_residuals figure.calibration figure.calibration_note update.lead update.became update.direction.up
  update.direction.down update.direction.none update.shift update.figure_still update.still brief_template.summary.lead
  brief_template.summary.more brief_template.summary.held brief_template.support.estimate brief_template.support.again
  brief_template.support.again_unclear brief_template.support.levels brief_template.support.mean
  brief_template.support.unclear brief_template.support.gap brief_template.figure.curve
  brief_template.figure.curve_turns brief_template.figure.curve_relative brief_template.figure.levels
  brief_template.figure.lines_differ brief_template.figure.two_levels brief_template.subject.geometric

slots:
  where.averaged: probability
  ratio.rate: ratio
  interaction.clear_range: ranges
  curve.then: variable_plural
  reading.clear: difference interval
  reading.unclear: amount span up
  reading.odds: log_odds
  headline.causal: action
  headline.partly: averaged high low
  headline.scoped: filter
  support.estimate: model topic_plural
  support.levels: signed signed_interval
  support.did: model
  support.mean: model
  support.unclear: model signed_interval
  support.sizes: end start
  support.assumption: variable
  model.fitted: filter
  model.held: outcome variables
  model.held_focus: model
  data.kept: filter
  data.all_kept: cases filter
  table.filter: cases
  table.readings_note: model
  figure.overview: difference model signed
  figure.overview_note: model numbers subject
  figure.curve: first high last low model plural unclear uneven variable variable_plural
  figure.curve_note: binary others
  figure.subgroups: model
  figure.moderated: first last model
  figure.moderated_note: moderator
  figure.cells: highest lowest model plural
  figure.levels: highest lowest model plural
  figure.levels_note: others
  figure.did: model
  figure.did_note: model
  figure.events: highest lowest model one
  figure.residuals: high logged low model
  figure.two_levels: first first_where model plural second second_where
  note.few_events.text: coefficients
  note.thin_data.overlap: level
  note.masked_subgroups.text: term
  note.missed_curvature.text: term
  note.influential_rows.text: rows
  note.sign_change.text: culprit
  note.collapse.text: culprit
  brief_template.support.did: model
  brief_template.model.fitted: filter
  brief_template.model.held: outcome variables
  brief_template.model.held_focus: model
