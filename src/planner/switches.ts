import { UnsupportedError } from '../values/errors.js';
import { platform } from '../values/platform.js';

/** Refuses those of Kettle's switches that change the results of many steps, and that samovar does not follow. */
export function verifySwitches(): void {
  if (platform.isOn('KETTLE_RETURN_ESCAPED_URI_STRINGS'))
    throw new UnsupportedError('KETTLE_RETURN_ESCAPED_URI_STRINGS=Y');
  // While empty text is null, it makes no difference which of the two an empty tag gives.
  if (platform.isOn('KETTLE_XML_EMPTY_TAG_YIELDS_EMPTY_VALUE') && !platform.emptyIsNull)
    throw new UnsupportedError(
      'KETTLE_XML_EMPTY_TAG_YIELDS_EMPTY_VALUE=Y with KETTLE_EMPTY_STRING_DIFFERS_FROM_NULL=Y',
    );
}
